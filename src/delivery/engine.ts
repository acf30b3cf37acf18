import { SECOND } from "../core/clock.ts";
import type { Attempt } from "../core/delivery.ts";
import { describeFault } from "../core/errors.ts";
import type { Parcel } from "../core/message.ts";
import { timeOf } from "../core/message-id.ts";
import type { Selection } from "../log/unsent.ts";
import { Desk, type ResendResult } from "./desk.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Ledger } from "./ledger.ts";
import { Line } from "./line.ts";
import { Logbook } from "./logbook.ts";
import type { World } from "./ports.ts";
import type { ObjectStore } from "./store.ts";
import { Wakeup } from "./wakeup.ts";

const FAULT_PAUSE_MS = 10 * SECOND;
const LONGEST_BACKOFF_MS = 30 * SECOND;
/** An idle callback object keeps its tables this long, so that a run of callbacks does not create them each time. */
const CALLBACK_LINGER_MS = 30 * SECOND;

export interface Snapshot {
  backlog: number;
  /** When the delivery that has been due longest fell due, or the next one will. */
  earliestAt: number | null;
  recovering: number;
  concurrency: number;
}

/** One target's deliveries, from hand-over to log. It touches the outside only through `world` and `store`. */
export class Engine {
  /** Its storage is wiped, and the next call needs a new engine. */
  retired = false;
  private readonly ledger: Ledger;
  private readonly logbook: Logbook;
  private readonly dispatcher: Dispatcher;
  private readonly desk: Desk;
  private readonly wakeup: Wakeup;
  private readonly line = new Line();
  private readonly tests = new Map<number, (attempt: Attempt | null) => void>();
  private calls = 0;
  private calledAt = 0;
  private pausedUntil = 0;
  private backoff = { ms: 0, until: 0 };
  private heldAreCanceled = false;

  constructor(
    private readonly world: World,
    private readonly store: ObjectStore,
  ) {
    const tick = () => this.tick();
    this.ledger = new Ledger(store, world.clock);
    this.logbook = new Logbook(world, this.ledger, (seqs) => this.desk.cancelErased(seqs));
    this.ledger.watcher = this.logbook;
    this.dispatcher = new Dispatcher(world, this.ledger, {
      wake: tick,
      attempted: (seq, attempt) => this.tests.get(seq)?.(attempt),
    });
    this.desk = new Desk(world, this.ledger, this.dispatcher, this.logbook, this.line);
    this.wakeup = new Wakeup(world.clock, (time) => store.setAlarm(time), tick);
  }

  /** Takes messages from the router, which saw the target's configuration at `version`. */
  accept(target: string, version: number, parcels: Parcel[]): Promise<void> {
    return this.call(target, version, () => this.desk.admit(parcels));
  }

  /** Reads the configuration afresh. Says whether there is work here that the log gives no sign of. */
  async sync(target: string): Promise<{ unlogged: boolean }> {
    await this.call(target, Infinity, async () => {});
    if (this.ledger.config === null) this.world.listener?.close();
    if (this.retired) return { unlogged: false };
    const { ledger, store } = this;
    const owed =
      store.firstWaiting("manual", 1).length + store.firstFresh(1, []).length + ledger.state.recoveries.length;
    return { unlogged: ledger.config === null || !this.logbook.isEmpty || owed > 0 };
  }

  /** Makes sure that stored work has a wake-up. */
  wake(): void {
    this.tick();
  }

  resend(target: string, seq: number): Promise<ResendResult> {
    return this.call(target, Infinity, () => this.desk.resend(seq));
  }

  recover(target: string, selection: Selection, dryRun: boolean): Promise<number | "off"> {
    return this.call(target, Infinity, () => this.desk.recover(selection, dryRun));
  }

  /** Sends a test message and waits for the outcome; null if no attempt could be made. */
  test(target: string, version: number, parcel: Parcel): Promise<Attempt | null> {
    return this.call(target, version, async () => {
      const outcome = new Promise<Attempt | null>((resolve) => this.tests.set(parcel.seq, resolve));
      try {
        await this.desk.admit([parcel]);
        if (this.ledger.config?.kind === "listener" && !this.world.listener?.isConnected()) return null;
        if (this.ledger.find([parcel.seq]).length === 0) return null;
        this.dispatcher.interrupt();
        this.tick();
        const attempt = await outcome;
        // The caller is likely to read the log next. If D1 fails here, the next tick tries again.
        await this.line.run(() => this.logbook.flush()).catch(() => {});
        return attempt;
      } finally {
        this.tests.delete(parcel.seq);
      }
    });
  }

  snapshot(): Snapshot {
    const { store } = this;
    const { recoveries, concurrency } = this.ledger.state;
    const lanes = ["retry", "scheduled", "replay"] as const;
    const times = [
      ...store.firstFresh(1, []).map(({ seq }) => timeOf(seq)),
      ...lanes.flatMap((lane) => store.firstWaiting(lane, 1).map(({ dueAt }) => dueAt)),
    ];
    const snapshot = {
      backlog: store.count("fresh") + store.count("waiting"),
      earliestAt: times.length > 0 ? Math.min(...times) : null,
      recovering: recoveries.reduce((sum, { remaining }) => sum + remaining, store.count("waiting", "replay")),
      concurrency,
    };
    this.tick();
    return snapshot;
  }

  alarm(): Promise<void> {
    return this.wakeup.startRun(this.dispatcher.started + this.world.attemptsPerRun);
  }

  private async call<T>(target: string, version: number, work: () => Promise<T>): Promise<T> {
    this.calls++;
    try {
      await this.desk.refresh(target, version);
      return await work();
    } finally {
      this.calls--;
      this.calledAt = this.world.clock.now();
      this.tick();
    }
  }

  /** Does what is due, and plans the next wake-up. It never throws: after a fault it pauses, then tries again. */
  private tick(): void {
    const { dispatcher, line } = this;
    const now = this.world.clock.now();
    let nextAt = Infinity;
    if (!this.retired) {
      const sendAt = this.guarded(now, () => (now < this.pausedUntil ? this.pausedUntil : dispatcher.advance(now)));
      nextAt = Math.min(
        sendAt,
        this.guarded(now, () => this.tendLine(now)),
      );
      if (this.ledger.config === null || now < this.pausedUntil) for (const end of this.tests.values()) end(null);
      if (nextAt === Infinity && !dispatcher.busy && !line.busy && this.calls === 0) nextAt = this.retireIfDone(now);
    }
    this.wakeup.plan({ busy: dispatcher.busy || line.busy, nextAt, attempts: dispatcher.started });
  }

  private guarded(now: number, step: () => number): number {
    try {
      return step();
    } catch (error) {
      this.fault("tick", error);
      this.pausedUntil = now + FAULT_PAUSE_MS;
      return this.pausedUntil;
    }
  }

  private nextOnLine(now: number): [dueAt: number, work: () => Promise<unknown>] {
    const { desk, ledger, logbook } = this;
    if (logbook.dueAt > now && desk.wantsRecoverStep(now)) return [now, () => desk.recoverStep()];
    const { deleted, config } = ledger.identity ?? {};
    const mayHoldAny = deleted && config?.projectId && !this.heldAreCanceled;
    // A deleted endpoint's held deliveries are only in the log, and are canceled once the log has everything else.
    if (!mayHoldAny || logbook.dueAt < Infinity || this.dispatcher.busy) return [logbook.dueAt, () => logbook.flush()];
    return [now, async () => (this.heldAreCanceled = !(await this.world.upstream.cancelHeld(ledger.target)))];
  }

  /** Starts the next piece of background work on D1, or gives the time when there will be one. */
  private tendLine(now: number): number {
    if (this.line.busy) return Infinity;
    const [dueAt, work] = this.nextOnLine(now);
    const startAt = Math.max(dueAt, this.backoff.until);
    if (startAt > now) return startAt;
    void this.line
      .run(work)
      .then(
        () => (this.backoff = { ms: 0, until: 0 }),
        (error: unknown) => {
          this.fault("log", error);
          const ms = Math.min(Math.max(SECOND / 2, this.backoff.ms * 2), LONGEST_BACKOFF_MS);
          this.backoff = { ms, until: this.world.clock.now() + ms };
        },
      )
      .then(() => this.tick());
    return Infinity;
  }

  /** With nothing left to do, only a living endpoint has anything to keep. Gives the time to ask again. */
  private retireIfDone(now: number): number {
    const { config } = this.ledger;
    if (config && config.kind !== "callback") return Infinity;
    if (config && now < this.calledAt + CALLBACK_LINGER_MS) return this.calledAt + CALLBACK_LINGER_MS;
    this.retired = true;
    this.store.wipe().catch((error: unknown) => this.fault("wipe", error));
    return Infinity;
  }

  private fault(during: string, error: unknown): void {
    this.world.log("fault", { during, target: this.ledger.target, error: describeFault(error) });
  }
}
