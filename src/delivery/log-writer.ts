import { saveHealth } from "../config/endpoints.queries.ts";
import type { Components, ObjectDeps } from "./object.ts";

/** Moves the journal's oldest batch to the log, and says how many reports it had. The caller holds `d1Lock`. */
export function flushJournal(deps: ObjectDeps, { queue, journal }: Components): Promise<number> {
  const { target } = queue;
  return journal.flush(queue.countsTowardUsage, async ({ entries, notices, health }) => {
    if (health) await saveHealth(deps.db, target, health);
    if (notices.length > 0) await deps.publishNotices(notices);
    // Last, since until then the log shows the deliveries as unfinished, and the sweep keeps this object awake.
    const erased = await deps.log.record(target, entries);
    // An erasure goes to the targets that its message lists, and a hand-over or resend may have been under way.
    if (erased.length === 0) return;
    queue.cancel(await deps.log.load(target, erased));
    queue.cancelStored(erased);
  });
}
