import { newProgress, type Progress, type Trigger } from "../core/delivery.ts";
import type { Parcel } from "../core/message.ts";
import { timeOf } from "../core/message-id.ts";
import type { Lane } from "./schema.ts";
import type { WaitingRow } from "./store.ts";

/** A delivery in the object's hands. */
export interface Job {
  parcel: Parcel;
  progress: Progress;
  /** Where it is stored, if it is. */
  table: "fresh" | "waiting" | null;
}

export const firstProgress = (parcel: Parcel, counted: boolean): Progress =>
  parcel.origin === "test"
    ? newProgress({ resends: 1 })
    : newProgress({ counted, nextAttemptAt: parcel.deliverAt ?? timeOf(parcel.seq) });

export const waitingJob = ({ parcel, progress }: WaitingRow): Job => ({ parcel, progress, table: "waiting" });

export function laneOf(progress: Progress): Lane {
  if (progress.resends > 0) return "manual";
  if (progress.replay) return "replay";
  return progress.failures > 0 ? "retry" : "scheduled";
}

export const dueAt = (progress: Progress): number =>
  Math.max(progress.notBefore, progress.resends > 0 ? 0 : (progress.nextAttemptAt ?? 0));

export function triggerOf({ parcel, progress }: Job): Trigger {
  if (progress.resends > 0) return parcel.origin === "test" && progress.attemptCount === 0 ? "test" : "manual";
  if (progress.failures > 0) return "retry";
  return progress.replay ? "recover" : "initial";
}
