import { type Clock, pause } from "../core/clock.ts";
import { mapLimited } from "../core/collections.ts";

/** So many calls are made without a pause. */
const PROMPT_CALLS = 24;
/** A timer that is later than this has waited for a busy thread. */
const USUAL_LAG_MS = 5;
const LONGEST_PAUSE_MS = 250;

/**
 * `mapLimited` for calls to many objects. Those may share this thread, as all do in the local runtime, where a long run
 * of calls would keep every other request waiting. So later calls let others in first, for longer while it is busy.
 */
export function fanOut<T, R>(clock: Clock, items: Iterable<T>, call: (item: T) => Promise<R>, atOnce?: number) {
  let started = 0;
  async function paced(item: T): Promise<R> {
    if (++started > PROMPT_CALLS) {
      const before = clock.now();
      await pause(clock, 1);
      const lag = clock.now() - before;
      if (lag > USUAL_LAG_MS) await pause(clock, Math.min(lag, LONGEST_PAUSE_MS));
    }
    return call(item);
  }
  return mapLimited(items, paced, atOnce);
}
