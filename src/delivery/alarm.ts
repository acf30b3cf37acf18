import { type Clock, SECOND } from "../core/clock.ts";

/** Work that is due this soon is waited for inside the run, as a new alarm would cost a billed row. */
const WAIT_IN_RUN_MS = SECOND;
/** A run's console lines appear only when it ends. */
const RUN_MS = 10 * SECOND;
/** An alarm this late is taken for dead. */
const OVERDUE_MS = 5 * SECOND;

interface Activity {
  /** Something is in flight, and will call for a tick when it ends. */
  isBusy: boolean;
  /** When stored work next needs a tick; Infinity if there is none. */
  nextAt: number;
  /** Attempts started so far. */
  attempts: number;
}

/**
 * Sees to it that stored work always has a wake-up: either an alarm run is in progress, which the platform repeats if
 * the object resets, or the alarm is set. A run only keeps the object alive. Sends outlast it, and the next run, which
 * starts at once, takes over waiting for them.
 */
export class Alarm {
  private alarmAt: number | null = null;
  private run: { end(): void; endsAt: number; attemptLimit: number } | null = null;
  private timer: { at: number; cancel(): void } | null = null;

  constructor(
    private readonly clock: Clock,
    private readonly storage: { setAlarm(time: number): Promise<void> },
  ) {}

  /** The alarm has fired. Resolves when the run is over and the next alarm, if one is needed, is set. */
  startRun(attemptLimit: number): Promise<void> {
    this.alarmAt = null;
    this.run?.end();
    return new Promise<void>((end) => {
      this.run = { end, endsAt: this.clock.now() + RUN_MS, attemptLimit };
    });
  }

  /** Arranges for `tick` to be called in time, by a timer or through the alarm. */
  plan({ isBusy, nextAt, attempts }: Activity, tick: () => void): void {
    const now = this.clock.now();
    const { run } = this;
    const active = isBusy || nextAt <= now + WAIT_IN_RUN_MS;
    if (run && active && now < run.endsAt && attempts < run.attemptLimit) {
      this.tickAt(Math.min(nextAt, run.endsAt), now, tick);
      return;
    }
    if (isBusy && nextAt < Infinity) {
      // The next run may start late, and an outcome that is waiting to be stored must not wait for it.
      this.tickAt(nextAt, now, tick);
    } else {
      // A pending timer would keep the object from hibernating, and so be billed.
      this.timer?.cancel();
      this.timer = null;
    }
    this.arm(isBusy ? now : nextAt, now);
    this.run = null;
    run?.end();
  }

  private tickAt(at: number, now: number, tick: () => void): void {
    if (this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const cancel = this.clock.after(Math.max(0, at - now), () => {
      this.timer = null;
      tick();
    });
    this.timer = { at, cancel };
  }

  private arm(time: number, now: number): void {
    if (time === Infinity) return;
    // Strictly in the future: an alarm for the running one's own time is taken to be that one, and lost.
    const at = Math.max(time, now + 1);
    if (this.alarmAt !== null && this.alarmAt <= at && this.alarmAt > now - OVERDUE_MS) return;
    this.alarmAt = at;
    this.storage.setAlarm(at).catch(() => {
      this.alarmAt = null;
    });
  }
}
