import type { Clock } from "../core/clock.ts";
import { chunks } from "../core/collections.ts";
import { type Attempt, type Entry, hasWork, type Notice, type Progress } from "../core/delivery.ts";
import { HEALTHY, type Health } from "../core/health.ts";
import type { Parcel } from "../core/message.ts";
import type { TargetConfig } from "../core/target.ts";
import type { Unsent } from "../log/unsent.ts";
import { dueAt, firstProgress, type Job, laneOf, waitingJob } from "./job.ts";
import { MOST_SENDS } from "./pace.ts";
import type { ObjectStore } from "./store.ts";

interface Identity {
  target: string;
  /** The last one known. Null if the endpoint was deleted before this object heard of it. */
  config: TargetConfig | null;
  deleted: boolean;
}

export interface State {
  health: Health;
  healthVersion: number;
  concurrency: number;
  /** Anything that this target has ever begun to handle has a seq no higher, so a higher one is certainly new. */
  highWater: number;
  /** The deliveries that may be on the wire until then. One write covers many sends. */
  lease: { until: number; seqs: number[] };
  recoveries: (Unsent & { remaining: number })[];
}

const INITIAL: State = {
  health: HEALTHY,
  healthVersion: 0,
  concurrency: MOST_SENDS,
  highWater: 0,
  lease: { until: 0, seqs: [] },
  recoveries: [],
};

/** An entry can reach about 50 KB, and a row must stay well under 2 MB. */
const ENTRIES_PER_ROW = 32;

/** Hears of each change once it is stored. */
export interface Watcher {
  journaled(entries: number): void;
  addedFresh(seq: number): void;
}

/** The object's durable state. Every change to a delivery passes through here, together with its entry for the log. */
export class Ledger {
  identity: Identity | undefined;
  state: State;
  /** Rises whenever there may be new work to pick. */
  revision = 0;
  watcher: Watcher | undefined;
  private entries: Entry[] = [];
  private notices: Notice[] = [];
  private removed = { fresh: [] as number[], waiting: [] as number[] };

  constructor(
    readonly store: ObjectStore,
    private readonly clock: Clock,
  ) {
    this.identity = store.read("identity");
    this.state = store.read("state") ?? INITIAL;
  }

  get target(): string {
    return this.identity?.target ?? "";
  }

  /** Null unless the target exists. */
  get config(): TargetConfig | null {
    return this.identity && !this.identity.deleted ? this.identity.config : null;
  }

  get isOff(): boolean {
    return this.config?.paused === true || this.state.health.disabled !== null;
  }

  /** Runs `work` as one transaction. The methods below that change anything are called inside it. */
  change<T>(work: () => T): T {
    const { identity, state } = this;
    try {
      return this.store.transaction(() => {
        const result = work();
        this.store.remove("fresh", this.removed.fresh);
        this.store.remove("waiting", this.removed.waiting);
        if (this.identity !== identity) this.store.write("identity", this.identity);
        if (this.state !== state) this.store.write("state", this.state);
        this.writeJournal(this.state.healthVersion !== state.healthVersion);
        return result;
      });
    } catch (error) {
      Object.assign(this, { identity, state });
      throw error;
    } finally {
      Object.assign(this, { entries: [], notices: [], removed: { fresh: [], waiting: [] } });
    }
  }

  private writeJournal(healthChanged: boolean): void {
    if (this.entries.length === 0 && !healthChanged) return;
    const { health, healthVersion: version } = this.state;
    const report = healthChanged ? { health, version, activation: this.config?.activation ?? 0 } : undefined;
    const [first = [], ...rest] = chunks(this.entries, ENTRIES_PER_ROW);
    this.store.addReport({ entries: first, notices: this.notices, health: report });
    for (const entries of rest) this.store.addReport({ entries, notices: [] });
    this.watcher?.journaled(this.entries.length);
  }

  set(fields: Partial<State>): void {
    this.state = { ...this.state, ...fields };
  }

  setHealth(health: Health): void {
    if (health !== this.state.health) this.set({ health, healthVersion: this.state.healthVersion + 1 });
  }

  configure(target: string, config: TargetConfig | null): void {
    const previous = this.identity?.config ?? null;
    this.identity = { target, config: config ?? previous, deleted: config === null };
    if (config && previous && config.activation !== previous.activation) {
      const { streak, failingSince, disabled, alerted } = this.state.health;
      if (streak > 0 || failingSince || disabled) this.setHealth({ ...HEALTHY, alerted });
    }
    this.revision++;
  }

  notify(notice: Notice): void {
    this.notices.push(notice);
  }

  /** A delivery that nothing has happened to yet. */
  newJob(parcel: Parcel, table: "fresh" | null = null): Job {
    return { parcel, table, progress: firstProgress(parcel, this.identity?.config?.kind !== "listener") };
  }

  /** The stored jobs among these. */
  find(seqs: number[]): Job[] {
    const untried = this.store.getFresh(seqs).map((parcel) => this.newJob(parcel, "fresh"));
    return [...untried, ...this.store.getWaiting(seqs).map(waitingJob)];
  }

  addFresh(parcel: Parcel): void {
    this.store.addFresh(parcel);
    this.revision++;
    this.watcher?.addedFresh(parcel.seq);
  }

  /** Moves the job to `next`, stores or drops it accordingly, and journals the change. */
  record(job: Job, next: Progress, attempt?: Attempt): void {
    const { seq } = job.parcel;
    const progress = { ...next, version: job.progress.version + 1 };
    const table = hasWork(progress) ? "waiting" : null;
    if (job.table && job.table !== table) this.removed[job.table].push(seq);
    if (table) {
      this.store.putWaiting(job.parcel, progress, laneOf(progress), dueAt(progress));
      this.revision++;
    }
    Object.assign(job, { progress, table });
    if (seq > this.state.highWater) this.set({ highWater: seq });
    const { status, version, attemptCount, nextAttemptAt, counted } = progress;
    this.entries.push({ seq, at: this.clock.now(), status, version, attemptCount, nextAttemptAt, counted, attempt });
  }
}
