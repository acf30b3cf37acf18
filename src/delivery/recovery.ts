/* Brings deliveries that have left the object back from the log: one for a resend, or many for a recover. */
import { sum } from "../core/collections.ts";
import { LIMITS } from "../core/limits.ts";
import type { Needs } from "../dependencies.ts";
import type { Selection } from "../log/message-log.ts";
import { flushJournal } from "./log-writer.ts";
import type { ObjectDeps, Parts } from "./object.ts";
import type { TargetState } from "./transaction.ts";

/** A recover loads this many deliveries at a time, once fewer than that are due. */
const STEP = 100;
const STEP_WITHOUT_ROOM = 10;
const REMEMBERED = 50;

/** Owes the delivery one more attempt. False if it is canceled or gone. */
export const resend = (deps: Needs<"log">, { queue, d1 }: Parts, seq: number): Promise<boolean> =>
  d1.run(async () => {
    const [logged] = await deps.log.load(queue.target, [seq]);
    return logged !== undefined && queue.config !== null && !logged.message.erased && queue.resend(logged);
  });

const covers = ({ range, origins }: Selection, other: Selection) =>
  range.from <= other.range.from && range.to >= other.range.to && other.origins.every((each) => origins.includes(each));

/** Counts the selected exhausted and held deliveries and, unless `dryRun`, sets out to start them again. */
export function recover(
  deps: ObjectDeps,
  parts: Parts,
  selection: Selection,
  dryRun: boolean,
): Promise<number | "off"> {
  const { queue, store, d1 } = parts;
  return d1.run(async () => {
    if (queue.config === null) return 0;
    queue.storeOutcomes();
    const asOf = deps.clock.now();
    for (let left = store.countReports(); left > 0; ) left -= await flushJournal(deps, parts);
    const recoveries: TargetState["recoveries"] = [];
    // Exhausted ones first, so that a held one that this recover exhausts is not started a second time.
    for (const status of ["exhausted", "held"] as const) {
      const remaining = await deps.log.countUnsent(queue.target, { ...selection, status, asOf });
      if (remaining > 0) recoveries.push({ ...selection, status, asOf, remaining });
    }
    if (!dryRun) {
      if (queue.isOff) return "off";
      const isApart = (earlier: Selection) => !covers(selection, earlier);
      queue.restart([], "held", {
        recoveries: [...queue.state.recoveries.filter(isApart), ...recoveries],
        recovered: [...queue.state.recovered.filter(isApart), { ...selection, asOf }].slice(-REMEMBERED),
      });
    }
    return sum(recoveries, ({ remaining }) => remaining);
  });
}

/** Whether a recover is under way, and the deliveries that it has loaded are running low. */
export const wantsRecoverStep = ({ queue, store }: Parts, now: number): boolean =>
  queue.state.recoveries.length > 0 && (store.firstWaiting("replay", STEP)[STEP - 1]?.dueAt ?? Infinity) > now;

/** The caller holds `d1`. */
export const recoverStep = (deps: Needs<"deliveryMemory" | "log">, parts: Parts): Promise<void> =>
  deps.deliveryMemory.during(STEP * LIMITS.inlineBodyBytes, (hasRoom) =>
    restartSome(deps, parts, hasRoom ? STEP : STEP_WITHOUT_ROOM),
  );

/** The cursor moves in the transaction that stores the deliveries, so a restart loses no ground. */
async function restartSome(deps: Needs<"log">, { queue }: Parts, count: number): Promise<void> {
  const [recovery] = queue.state.recoveries;
  if (!recovery) return;
  const seqs = await deps.log.findUnsent(queue.target, recovery, count);
  const logged = (await deps.log.load(queue.target, seqs)).filter(({ message }) => !message.erased);
  const [first, ...later] = queue.state.recoveries;
  if (first !== recovery) return;
  const last = seqs[count - 1];
  const remaining = Math.max(0, recovery.remaining - seqs.length);
  const rest = last === undefined ? [] : [{ ...recovery, remaining, range: { ...recovery.range, from: last + 1 } }];
  queue.restart(logged, recovery.status, { recoveries: [...rest, ...later] });
}
