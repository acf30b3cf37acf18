import { SECOND, TIMED_OUT, within } from "../core/clock.ts";
import { HooklineError } from "../core/errors.ts";
import type { Context } from "../dependencies.ts";
import { pause } from "../platform/pause.ts";
import { deleteMirrors, readMirror, writeMirror } from "./source-mirror.queries.ts";
import { findSource, type PlacedSource } from "./sources.queries.ts";
import { untilSaved } from "./until-saved.ts";

/** D1 can stall for 30 seconds, and providers wait between 3 and 10. */
const LOOKUP_MS = SECOND / 2;

/** Makes the mirror what D1 has. It looks again after writing, so the slower of two racing edits cannot win. */
export async function mirrorSource(context: Context, id: string): Promise<void> {
  const { BODIES } = context.env;
  await untilSaved(async () => {
    const [source, mirror] = await Promise.all([findSource(context.config, id), readMirror(BODIES, id)]);
    if (source?.version === mirror?.version) return true;
    await (source ? writeMirror(BODIES, source) : deleteMirrors(BODIES, [id]));
    return undefined;
  });
}

/** A change is not reported as done while a mirror might still accept what it removed. A chore stands by. */
async function insist(context: Context, work: () => Promise<void>): Promise<void> {
  try {
    // R2 takes one write a second to a key.
    await work().catch(() => pause(context.clock, SECOND).then(work));
  } catch (error) {
    context.fault("mirror", error);
    throw new HooklineError(
      "service.unavailable",
      "The change is saved, but has not reached the copy that verifies requests during a database outage. It will within minutes.",
    );
  }
}

export const updateMirror = (context: Context, id: string) => insist(context, () => mirrorSource(context, id));

export const removeMirrors = (context: Context, ids: string[]) =>
  insist(context, () => deleteMirrors(context.env.BODIES, ids));

/** Possibly a few seconds old. Only D1 can say that there is no such source: a missing mirror proves nothing. */
export function lookUpSource(context: Context, id: string): Promise<PlacedSource | undefined> {
  return context.cache.get("source", id, async () => {
    const reading = findSource(context.config, id);
    try {
      const source = await within(context.clock, LOOKUP_MS, reading);
      if (source !== TIMED_OUT) return source;
    } catch (error) {
      context.fault("source look-up", error);
    }
    const mirror = await readMirror(context.env.BODIES, id).catch((error) => context.fault("mirror", error));
    return mirror ?? reading;
  });
}
