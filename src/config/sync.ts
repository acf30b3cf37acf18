import { mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import type { Context } from "../dependencies.ts";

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
