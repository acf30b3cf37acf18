import { MINUTE, SECOND } from "../core/clock.ts";
import { type Attempt, cancel } from "../core/delivery.ts";
import { describeFault } from "../core/errors.ts";
import { messageId } from "../core/message-id.ts";
import type { Secrets, TargetConfig } from "../core/target.ts";
import { type Destination, makeAttempt } from "./attempt.ts";
import type { Job } from "./job.ts";
import type { Ledger } from "./ledger.ts";
import { ListenerGone } from "./listener.ts";
import { RATE_WINDOW_MS, RateWindow } from "./pace.ts";
import { FIRST_LIMIT, park, pick } from "./picker.ts";
import type { World } from "./ports.ts";
import { RESPONSE_BODY_MS } from "./sender.ts";
import { type Finished, settle } from "./settle.ts";

/** Every write makes the next send wait until it is durable, so successes gather for this long and share one. */
const GATHER_MS = 40;
/** A lease runs this much longer than the send that takes it, so that the next sends can share it. */
const LEASE_SLACK_MS = 2 * SECOND;
const FAULT_DELAY_MS = 10 * SECOND;
const LONGEST_FAULT_DELAY_MS = 10 * MINUTE;

export interface DispatchEvents {
  /** A send has ended, and `advance` has more to do. */
  wake(): void;
  /** A delivery's attempt is stored; or, with null, none could be made. */
  attempted(seq: number, attempt: Attempt | null): void;
}

/** Keeps the object's slots filled with due deliveries, and stores what comes of them. */
export class Dispatcher {
  started = 0;
  private ready: Job[] = [];
  private readonly flying = new Map<number, Job>();
  private finished: Finished[] = [];
  /** The last pick, the ledger's revision then, and whether its jobs have been leased. */
  private last = { replays: false, nextAt: 0, limit: FIRST_LIMIT, revision: -1, leased: false };
  private destination: Destination | undefined;
  private readonly rate: RateWindow;

  constructor(
    private readonly world: World,
    private readonly ledger: Ledger,
    private readonly events: DispatchEvents,
  ) {
    const now = world.clock.now();
    const { lease } = ledger.state;
    this.rate = new RateWindow(Math.min(now + RATE_WINDOW_MS, lease.until));
    if (lease.until <= now) return;
    // The instance that held the lease is gone, but its requests may still be with the receiver.
    ledger.change(() => {
      for (const job of ledger.find(lease.seqs)) {
        if (job.progress.notBefore < lease.until) ledger.record(job, { ...job.progress, notBefore: lease.until });
      }
    });
  }

  get busy(): boolean {
    return this.flying.size > 0;
  }

  /** The seqs that are stored as due but must not be picked. */
  private get taken(): number[] {
    return [...this.flying.keys(), ...this.finished.map(({ job }) => job.parcel.seq)];
  }

  /** Starts what it can. Gives the time to call it again, if no send ends first. */
  advance(now: number): number {
    const [oldest] = this.finished;
    const failed = this.finished.some(({ outcome }) => outcome.attempt.error !== null);
    if (failed || (oldest && now >= oldest.outcome.endedAt + GATHER_MS)) this.storeOutcomes();

    const { config, isOff } = this.ledger;
    const parkAt = config === null || isOff ? park(this.ledger, now, this.taken) : Infinity;
    const sendAt = config ? this.fillSlots(config, now) : Infinity;

    const { revision } = this.ledger;
    if (!this.busy) this.storeOutcomes();
    const storeAt = this.finished[0] ? this.finished[0].outcome.endedAt + GATHER_MS : Infinity;
    // Storing an outcome can make more work due, such as a second resend.
    const pickAt = this.ledger.revision === revision ? sendAt : now;
    return Math.min(parkAt, pickAt, storeAt);
  }

  /** Brings storage up to date and forgets what was picked, ahead of a change from outside. */
  interrupt(): void {
    this.storeOutcomes();
    this.ready = [];
    this.ledger.revision++;
  }

  /** The job as a running send holds it. A change must be made to this one, or the outcome would undo it. */
  inFlight(seq: number): Job | undefined {
    return this.flying.get(seq);
  }

  /** Throws if the encryption key is wrong. */
  private open(config: TargetConfig): Destination {
    if (this.destination?.config !== config) {
      const { target } = this.ledger;
      const secrets = this.world.vault.open<Secrets>(
        config.kind === "callback" ? config.accountId : target,
        config.sealed,
      );
      this.destination = { target, config, secrets };
    }
    return this.destination;
  }

  private fillSlots(config: TargetConfig, now: number): number {
    // Its deliveries wait, with their retries unspent, until the command connects again.
    if (config.kind === "listener" && !this.world.listener?.isConnected()) return Infinity;
    while (this.flying.size < this.ledger.state.concurrency) {
      const allowedAt = this.rate.nextAt(config.rateLimit, now);
      if (allowedAt > now) return allowedAt;
      this.refill(now);
      const [job] = this.ready;
      if (!job || (this.last.replays && !this.hasReplaySlot())) return this.last.nextAt;

      const destination = this.open(config);
      const endsBy = now + config.policy.timeout_seconds * SECOND + RESPONSE_BODY_MS;
      if (!this.last.leased || endsBy > this.ledger.state.lease.until) this.storeOutcomes(endsBy + LEASE_SLACK_MS);
      this.last.leased = true;
      this.ready.shift();
      void this.send(job, destination, now);
    }
    return Infinity;
  }

  /** A replay leaves one slot for new messages, in case its requests are slow. */
  private hasReplaySlot(): boolean {
    const replaying = [...this.flying.values()].filter((job) => job.progress.replay).length;
    return replaying < Math.max(1, this.ledger.state.concurrency - 1);
  }

  private refill(now: number): void {
    const { ledger, last, ready } = this;
    const hasNews = last.revision !== ledger.revision || now >= last.nextAt;
    const picksAgain = ready.length > 0 ? last.replays && hasNews : last.leased || hasNews;
    if (!picksAgain) return;
    const { jobs, ...picked } = pick(ledger, now, this.taken, last.limit);
    this.last = { ...picked, revision: ledger.revision, leased: false };
    this.ready = jobs;
  }

  /** One transaction for the outcomes that have gathered and, with `leaseUntil`, for the lease on the next sends. */
  private storeOutcomes(leaseUntil?: number): void {
    const { ledger, finished } = this;
    if (finished.length === 0 && leaseUntil === undefined) return;
    this.finished = [];
    const { revision, isOff } = ledger;
    try {
      ledger.change(() => {
        for (const each of finished) settle(ledger, this.world.random, each);
        if (ledger.isOff !== isOff) {
          this.ready = [];
          ledger.revision++;
        }
        // A delivery that now waits for a retry leaves the lease, which would otherwise delay it after a restart.
        if (leaseUntil === undefined && ledger.revision === revision) return;
        const seqs = [...this.flying.keys(), ...this.ready.map((job) => job.parcel.seq)];
        const until = Math.max(leaseUntil ?? 0, ledger.state.lease.until);
        ledger.set({ lease: { until, seqs }, highWater: Math.max(ledger.state.highWater, ...seqs) });
      });
    } catch (error) {
      // They are still stored as due, and must be picked again.
      this.interrupt();
      throw error;
    }
    for (const { job, outcome } of finished) this.events.attempted(job.parcel.seq, outcome.attempt);
  }

  private async send(job: Job, destination: Destination, now: number): Promise<void> {
    const { world, ledger } = this;
    const { config, target } = destination;
    const { seq } = job.parcel;
    const answered = config.rateLimit === null ? null : this.rate.take(now);
    const stillWanted = () =>
      ledger.config === config && job.table !== null && (!ledger.isOff || job.progress.resends > 0);
    this.started++;
    this.flying.set(seq, job);
    const outcome = await makeAttempt(world, job, destination, stillWanted).catch((error: unknown) => {
      if (error instanceof ListenerGone) return "withdrawn" as const;
      world.log("fault", { during: "attempt", target, message_id: messageId(job.parcel), error: describeFault(error) });
      return "fault" as const;
    });
    this.flying.delete(seq);
    answered?.(world.clock.now());
    if (typeof outcome === "object") {
      this.finished.push({ job, config, outcome });
      world.observe(target, job.parcel, outcome.attempt);
    } else {
      this.putBack(job, outcome);
    }
    this.events.wake();
  }

  /** No attempt was made, so no retry is used up and the streak stays as it is. */
  private putBack(job: Job, reason: "body missing" | "withdrawn" | "fault"): void {
    const { ledger, world } = this;
    ledger.revision++;
    if (reason === "withdrawn") return;
    const { faults } = job.progress;
    const notBefore = world.clock.now() + Math.min(FAULT_DELAY_MS * 2 ** faults, LONGEST_FAULT_DELAY_MS);
    const later = { ...job.progress, notBefore, faults: faults + 1 };
    try {
      ledger.change(() => ledger.record(job, reason === "fault" ? later : cancel(job.progress)));
    } catch (error) {
      world.log("fault", { during: "put back", target: ledger.target, error: describeFault(error) });
    }
    this.events.attempted(job.parcel.seq, null);
  }
}
