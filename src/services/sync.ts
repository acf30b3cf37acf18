import { mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import type { Context } from "./context.ts";

/** Has the targets' objects read a change that is already in D1, where a chore stands by in case this fails. */
export async function syncTargets(context: Context, targets: string[]): Promise<void> {
  try {
    await mapLimited(targets, (target) => context.callObject(target, (object, call) => object.sync(call)));
  } catch (error) {
    context.fault("sync", error);
    throw new HooklineError(
      "service.unavailable",
      "The change is saved, but has not reached the deliveries that are waiting. It will within minutes.",
    );
  }
}

const TRIES = 5;

/** Repeats a read-change-write until no other edit gets in between. `attempt` gives undefined when one has. */
export async function untilSaved<T>(attempt: () => Promise<T | undefined>): Promise<T> {
  for (let tries = 0; tries < TRIES; tries++) {
    const saved = await attempt();
    if (saved !== undefined) return saved;
  }
  throw new HooklineError("resource.conflict", "Other requests keep changing this at the same time. Try again.");
}
