import { cancel, hasWork, newProgress, type Standing, withStatus } from "../core/delivery.ts";
import type { Parcel } from "../core/message.ts";
import { timeOf } from "../core/message-id.ts";
import type { Selection } from "../log/unsent.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Job } from "./job.ts";
import type { Ledger } from "./ledger.ts";
import type { Line } from "./line.ts";
import type { Logbook } from "./logbook.ts";
import type { Logged, World } from "./ports.ts";

/** A recover loads this many deliveries at a time, once fewer than that are due. */
const RECOVER_STEP = 100;

export type ResendResult = "accepted" | "canceled" | "missing";

/** Takes work in: new configuration, new messages, erasures, resends and recovers. Each is safe to repeat or reorder. */
export class Desk {
  constructor(
    private readonly world: World,
    private readonly ledger: Ledger,
    private readonly dispatcher: Dispatcher,
    private readonly logbook: Logbook,
    private readonly line: Line,
  ) {}

  private isBehind(version: number): boolean {
    const { identity } = this.ledger;
    return !identity || (!identity.deleted && (identity.config?.version ?? 0) < version);
  }

  /**
   * Reads the configuration from D1 unless the object has `version` already. Callers never hand it over, so a late
   * call cannot bring back an old secret or a deleted endpoint.
   */
  async refresh(target: string, version = Infinity): Promise<void> {
    if (!this.isBehind(version)) return;
    const { ledger, world } = this;
    await this.line.run(async () => {
      if (!this.isBehind(version)) return;
      const config = await world.upstream.config(target);
      if (config && config.version === ledger.config?.version) return;
      // An object that has wiped its storage learns from the log what it has handled. A living endpoint's never does.
      const mayHaveWiped = !ledger.identity && (config === null || config.kind === "callback");
      const newest = mayHaveWiped ? await world.upstream.newestLoggedSeq(target) : 0;
      this.logbook.forgotten = Math.max(this.logbook.forgotten, newest);
      this.dispatcher.interrupt();
      ledger.change(() => {
        ledger.configure(target, config);
        if (newest > ledger.state.highWater) ledger.set({ highWater: newest });
      });
    });
  }

  /** Stores each message's delivery, unless this target has had it before. */
  async admit(parcels: Parcel[]): Promise<void> {
    const isDoubtful = (parcel: Parcel) => parcel.erased || parcel.seq <= this.logbook.forgotten;
    const doubtful = parcels.filter(isDoubtful);
    this.admitNew(
      parcels.filter((parcel) => !isDoubtful(parcel)),
      new Map(),
    );
    if (doubtful.length === 0) return;
    await this.line.run(async () => {
      const logged = await this.world.upstream.standings(this.ledger.target, seqsOf(doubtful));
      const erased = doubtful.filter((parcel) => parcel.erased);
      this.admitNew(
        doubtful.filter((parcel) => !parcel.erased),
        logged,
      );
      if (erased.length > 0) this.cancelAll(erased.map((parcel) => ({ parcel, standing: logged.get(parcel.seq) })));
    });
  }

  /** Run on the line. */
  async cancelErased(seqs: number[]): Promise<void> {
    this.cancelAll(await this.world.upstream.load(this.ledger.target, seqs));
  }

  private cancelAll(logged: Logged[]): void {
    const jobs = this.reopen(logged).filter(({ progress }) => hasWork(progress) || progress.status === "held");
    this.ledger.change(() => {
      for (const job of jobs) this.ledger.record(job, cancel(job.progress));
    });
  }

  private admitNew(parcels: Parcel[], logged: Map<number, Standing>): void {
    if (parcels.length === 0) return;
    const { ledger } = this;
    const seqs = seqsOf(parcels);
    const stored = new Set(ledger.find(seqs).map((job) => job.parcel.seq));
    const handled = this.logbook.latest(
      seqs.filter((seq) => seq <= ledger.state.highWater),
      logged,
    );
    const now = this.world.clock.now();
    const lastOff = ledger.config?.lastOff;
    ledger.change(() => {
      for (const parcel of parcels) {
        if (stored.has(parcel.seq) || handled.has(parcel.seq)) continue;
        const job = ledger.newJob(parcel);
        const time = Math.max(timeOf(parcel.seq), parcel.deliverAt ?? 0);
        // It fell due while the endpoint was off, even if the endpoint is on again by the time it gets here.
        const wasOff = lastOff && time >= lastOff.from && time < lastOff.to;
        if (ledger.config === null) ledger.record(job, cancel(job.progress));
        else if (parcel.origin === "test" || (parcel.deliverAt ?? 0) > now) ledger.record(job, job.progress);
        else if (ledger.isOff || wasOff) ledger.record(job, withStatus(job.progress, "held"));
        else ledger.addFresh(parcel);
      }
    });
  }

  /** Each delivery as it stands now, wherever it is. To be called on the line, straight after reading `logged`. */
  private reopen(logged: Logged[]): Job[] {
    this.dispatcher.interrupt();
    const seqs = logged.map(({ parcel }) => parcel.seq);
    const stored = new Map(this.ledger.find(seqs).map((job) => [job.parcel.seq, job]));
    const known = logged.flatMap(({ parcel, standing }) => (standing ? [[parcel.seq, standing] as const] : []));
    const latest = this.logbook.latest(seqs, new Map(known));
    return logged.map(({ parcel }) => {
      const live = this.dispatcher.inFlight(parcel.seq) ?? stored.get(parcel.seq);
      if (live) return live;
      const standing = latest.get(parcel.seq);
      if (!standing) return { parcel, table: null, progress: newProgress({}) };
      const { status, version, attemptCount, nextAttemptAt } = standing;
      return { parcel, table: null, progress: newProgress({ status, version, attemptCount, nextAttemptAt }) };
    });
  }

  /** Owes the delivery one more attempt. */
  resend(seq: number): Promise<ResendResult> {
    const { ledger } = this;
    return this.line.run(async () => {
      const logged = await this.world.upstream.load(ledger.target, [seq]);
      const [job] = this.reopen(logged);
      if (!job) return "missing";
      if (ledger.config === null || logged[0]?.parcel.erased || job.progress.status === "canceled") return "canceled";
      ledger.change(() => ledger.record(job, { ...job.progress, resends: job.progress.resends + 1 }));
      return "accepted";
    });
  }

  /** Counts the exhausted and held deliveries in a range and, unless `dryRun`, sets out to start them again. */
  recover(selection: Selection, dryRun: boolean): Promise<number | "off"> {
    const { ledger, world } = this;
    return this.line.run(async () => {
      if (ledger.config === null) return 0;
      this.dispatcher.interrupt();
      const asOf = world.clock.now();
      await this.logbook.catchUp();
      const recoveries: Ledger["state"]["recoveries"] = [];
      // Exhausted ones first, so that a held one that this recover exhausts is not started a second time.
      for (const status of ["exhausted", "held"] as const) {
        const remaining = await world.upstream.countUnsent(ledger.target, { ...selection, status, asOf });
        if (remaining > 0) recoveries.push({ ...selection, status, asOf, remaining });
      }
      if (!dryRun) {
        if (ledger.isOff) return "off";
        const { range, origins } = selection;
        const covers = (other: Selection) =>
          range.from <= other.range.from &&
          range.to >= other.range.to &&
          other.origins.every((each) => origins.includes(each));
        const earlier = ledger.state.recoveries.filter((each) => !covers(each));
        ledger.change(() => ledger.set({ recoveries: [...earlier, ...recoveries] }));
      }
      return recoveries.reduce((sum, { remaining }) => sum + remaining, 0);
    });
  }

  /** Whether a recover is under way and the deliveries it has loaded are running low. */
  wantsRecoverStep(now: number): boolean {
    const { state, store } = this.ledger;
    if (state.recoveries.length === 0) return false;
    return (store.firstWaiting("replay", RECOVER_STEP)[RECOVER_STEP - 1]?.dueAt ?? Infinity) > now;
  }

  /** Run on the line. The cursor moves in the transaction that stores the deliveries, so a restart loses no ground. */
  async recoverStep(): Promise<void> {
    const { ledger, world } = this;
    const [recovery] = ledger.state.recoveries;
    if (!recovery) return;
    const seqs = await world.upstream.findUnsent(ledger.target, recovery, RECOVER_STEP);
    const logged = await world.upstream.load(ledger.target, seqs);
    const jobs = this.reopen(logged.filter(({ parcel }) => !parcel.erased));
    if (ledger.state.recoveries[0] !== recovery) return;
    const now = world.clock.now();
    ledger.change(() => {
      for (const job of jobs) {
        if (job.progress.status !== recovery.status) continue;
        ledger.record(job, { ...job.progress, status: "pending", failures: 0, replay: true, nextAttemptAt: now });
      }
      const last = seqs[RECOVER_STEP - 1];
      const remaining = Math.max(0, recovery.remaining - seqs.length);
      const rest = last === undefined ? [] : [{ ...recovery, remaining, range: { ...recovery.range, from: last + 1 } }];
      ledger.set({ recoveries: [...rest, ...ledger.state.recoveries.slice(1)] });
    });
  }
}

const seqsOf = (parcels: Parcel[]): number[] => parcels.map(({ seq }) => seq);
