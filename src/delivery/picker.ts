import { cancel, withStatus } from "../core/delivery.ts";
import { timeOf } from "../core/message-id.ts";
import { type Job, waitingJob } from "./job.ts";
import type { Ledger } from "./ledger.ts";
import type { Lane } from "./schema.ts";

/** How many deliveries one read and one lease cover. */
const PICK = 32;
const PARK_STEP = 200;

export interface Picked {
  jobs: Job[];
  /** With no jobs: when to look again, unless the ledger changes first. */
  nextAt: number;
}

/**
 * The next deliveries to send, apart from those in `taken`: what was asked for by hand, then new messages and retries
 * in the order they fell due, and only then, up to `replaySlots`, a replayed backlog.
 */
export function pick(ledger: Ledger, now: number, taken: number[], replaySlots: number): Picked {
  const { store } = ledger;
  let nextAt = Infinity;
  const anyWaiting = store.hasWaiting();
  const due = (lane: Lane, limit = PICK) =>
    (anyWaiting ? store.firstWaiting(lane, limit, taken) : []).filter(({ dueAt }) => {
      if (dueAt > now) nextAt = Math.min(nextAt, dueAt);
      return dueAt <= now;
    });
  const load = (rows: { seq: number }[]) => store.getWaiting(rows.map(({ seq }) => seq)).map(waitingJob);

  const manual = due("manual");
  if (manual.length > 0 || ledger.isOff) return { jobs: load(manual), nextAt };

  const untried = store.firstFresh(PICK, taken).map((parcel) => ledger.newJob(parcel, "fresh"));
  const dueTime = ({ parcel, progress }: Job) => progress.nextAttemptAt ?? timeOf(parcel.seq);
  const jobs = [...untried, ...load([...due("retry"), ...due("scheduled")])]
    .sort((a, b) => dueTime(a) - dueTime(b))
    .slice(0, PICK);
  return { jobs: jobs.length > 0 || replaySlots <= 0 ? jobs : load(due("replay", replaySlots)), nextAt };
}

/**
 * One step of emptying an endpoint that takes no deliveries: holding them if it is off, cancelling them if it is
 * deleted. Gives the time of the next step. A message for a later time is held only if the endpoint is still off then.
 */
export function park(ledger: Ledger, now: number, taken: number[]): number {
  const { store } = ledger;
  const deleted = ledger.config === null;
  const lanes: Lane[] = deleted ? ["retry", "replay", "manual"] : ["retry", "replay"];
  const scheduled = store.firstWaiting("scheduled", PARK_STEP, taken);
  const rows = [
    ...lanes.flatMap((lane) => store.firstWaiting(lane, PARK_STEP, taken)),
    ...scheduled.filter(({ dueAt }) => deleted || dueAt <= now),
  ];
  const jobs = [
    ...store.firstFresh(PARK_STEP, taken).map((parcel) => ledger.newJob(parcel, "fresh")),
    ...store.getWaiting(rows.slice(0, PARK_STEP).map(({ seq }) => seq)).map(waitingJob),
  ];
  if (jobs.length === 0 && ledger.state.recoveries.length === 0) return scheduled[0]?.dueAt ?? Infinity;
  ledger.change(() => {
    if (ledger.state.recoveries.length > 0) ledger.set({ recoveries: [] });
    for (const job of jobs) ledger.record(job, deleted ? cancel(job.progress) : withStatus(job.progress, "held"));
  });
  return now + 1;
}
