import { HooklineError } from "../core/errors.ts";
import type { Needs } from "../dependencies.ts";
import { fanOut } from "../platform/fan-out.ts";

/** Has the targets' objects read a change that is already in D1. If this fails, the sweep does it from a follow-up. */
export async function syncTargets(deps: Needs<"callObject" | "clock" | "fault">, targets: string[]): Promise<void> {
  try {
    await fanOut(deps.clock, targets, (target) => deps.callObject(target, (object, call) => object.sync(call)));
  } catch (error) {
    deps.fault("sync", error);
    throw new HooklineError(
      "service.unavailable",
      "The change is saved, but has not reached the deliveries that are waiting. It will within minutes.",
    );
  }
}
