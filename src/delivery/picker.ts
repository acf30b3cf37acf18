import { chunks } from "../core/collections.ts";
import { cancel, withStatus } from "../core/delivery.ts";
import { KIB } from "../core/limits.ts";
import { timeOf } from "../core/message-id.ts";
import { type Job, waitingJob } from "./job.ts";
import type { Ledger } from "./ledger.ts";
import type { Lane } from "./schema.ts";

/** One read and one lease cover at most this many deliveries, and the object holds at most this much of their bodies. */
const MOST_PICKED = 128;
const MOST_PICKED_BYTES = 256 * KIB;
/** Fewer, as they are put back whenever anything else comes up. */
const MOST_REPLAYS = 32;
export const FIRST_LIMIT = 32;
const PARK_STEP = 200;

export interface Picked {
  jobs: Job[];
  /** They are a replayed backlog, which gives way to everything else. */
  replays: boolean;
  /** When a delivery that was not due will be. */
  nextAt: number;
  /** How many to read next time, going by the size of these. */
  limit: number;
}

/**
 * The next deliveries to send, apart from those in `taken`: what was asked for by hand, then new messages and retries
 * in the order they fell due, and only then a replayed backlog.
 */
export function pick(ledger: Ledger, now: number, taken: number[], limit: number): Picked {
  const { store } = ledger;
  let nextAt = Infinity;
  const anyWaiting = store.hasWaiting();
  const due = (lane: Lane, most = limit): Job[] => {
    const rows = anyWaiting ? store.firstWaiting(lane, most, taken) : [];
    nextAt = Math.min(nextAt, rows.find(({ dueAt }) => dueAt > now)?.dueAt ?? Infinity);
    return store.getWaiting(rows.filter(({ dueAt }) => dueAt <= now).map(({ seq }) => seq)).map(waitingJob);
  };
  const picked = (all: Job[], replays = false): Picked => {
    const [jobs = []] = chunks(all.slice(0, limit), MOST_PICKED_BYTES, ({ parcel }) => parcel.body?.length ?? 0);
    const overweight = jobs.length < Math.min(all.length, limit);
    return {
      jobs,
      replays,
      nextAt,
      limit: overweight ? jobs.length : Math.min(MOST_PICKED, limit + Math.ceil(jobs.length / 4)),
    };
  };

  const manual = due("manual");
  if (manual.length > 0 || ledger.isOff) return picked(manual);
  const untried = store.firstFresh(limit, taken).map((parcel) => ledger.newJob(parcel, "fresh"));
  const dueTime = ({ parcel, progress }: Job) => progress.nextAttemptAt ?? timeOf(parcel.seq);
  const usual = [...untried, ...due("retry"), ...due("scheduled")].sort((a, b) => dueTime(a) - dueTime(b));
  return usual.length > 0 ? picked(usual) : picked(due("replay", Math.min(limit, MOST_REPLAYS)), true);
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
