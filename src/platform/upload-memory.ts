import { type Clock, MINUTE, SECOND, within } from "../core/clock.ts";
import { HooklineError } from "../core/errors.ts";
import { KIB } from "../core/limits.ts";
import { Upload } from "./upload.ts";
import { POOL_SIZES, Pool, type PoolName } from "./upload-pool.ts";

/** Each body's first bytes take no room, so that a small request never waits. `MOST_UNFINISHED` bounds them. */
const FREE_BYTES = 16 * KIB;
const MOST_UNFINISHED = 1000;
const PATIENCE_MS = 25 * SECOND;
/** How often the first waiter looks for uploads that have stalled meanwhile, and the others, in case it is gone. */
const REVIEW_MS = 100;
const STANDBY_MS = 2 * SECOND;
/** How long a stall counts against its sender. */
const STALL_MEMORY_MS = 10 * SECOND;
/** The runtime may end a request without running its `finally`. */
const ABANDONED_MS = MINUTE;

export const NO_ROOM_MESSAGE = "Too many uploads are arriving at once, and this one had to give way. Send it again.";

const counted = (bytes: number) => Math.max(0, bytes - FREE_BYTES);

/** Shares out the isolate's memory for request bodies. When it is short, stalled uploads give way to prompt ones. */
export class UploadMemory {
  private readonly pools = { inbound: new Pool(POOL_SIZES.inbound), json: new Pool(POOL_SIZES.json) };
  private readonly unfinished = new Set<Upload>();
  private readonly waiting = new Set<Upload>();
  private readonly complete = new Set<Upload>();
  private readonly stalls = new Map<string, { count: number; at: number }>();
  private reviewedAt = 0;
  private wasLate = false;

  constructor(private readonly clock: Clock) {}

  /** `most` is the declared length, or else the route's limit. The caller must `close` what it opens. */
  open(pool: PoolName, sender: string, most: number, isDeclared: boolean): Upload {
    if (this.unfinished.size >= MOST_UNFINISHED) this.cutOldestOfBusiestSender();
    const upload = new Upload(this.pools[pool], sender, counted(most), isDeclared, this.clock.now());
    this.unfinished.add(upload);
    return upload;
  }

  /** Waits until the upload may hold `bytes` in all. False if it has been cut off, or has waited too long. */
  async growTo(upload: Upload, bytes: number): Promise<boolean> {
    const { clock } = this;
    if (upload.state === "ended") return false;
    upload.wanted = counted(bytes) - upload.bytesHeld;
    if (upload.wanted <= 0 || this.grant(upload)) return true;
    upload.enter("waiting", clock.now());
    this.waiting.add(upload);
    if (!this.wasLate && !this.isLate()) this.makeRoomFor(upload, this.cutOrder());
    while (this.waiting.has(upload) && clock.now() < upload.openedAt + PATIENCE_MS) {
      const { promise, resolve } = Promise.withResolvers<void>();
      upload.wake = resolve;
      await within(clock, upload === this.firstWaiter() ? REVIEW_MS : STANDBY_MS, promise);
      if (Math.abs(clock.now() - this.reviewedAt) >= REVIEW_MS) this.review();
    }
    this.waiting.delete(upload);
    this.firstWaiter()?.wake();
    return upload.state === "arriving";
  }

  /** From here on the upload keeps its room until it is closed. False if it has been cut off. */
  finish(upload: Upload): boolean {
    if (!this.unfinished.delete(upload)) return false;
    upload.enter("complete", this.clock.now());
    if (upload.bytesHeld > 0) this.complete.add(upload);
    return true;
  }

  close(upload: Upload): void {
    if (upload.state === "ended") return;
    this.end(upload);
    if (upload.bytesHeld > 0) for (const waiter of this.waitersInOrder()) this.grant(waiter);
  }

  /** Runs `work`, which loads an inbound body of a known size from storage, once there is room for it. */
  async hold<T>(sender: string, bytes: number, work: () => Promise<T>): Promise<T> {
    const upload = this.open("inbound", sender, bytes, true);
    try {
      if ((await this.growTo(upload, bytes)) && this.finish(upload)) return await work();
      throw new HooklineError("service.unavailable", NO_ROOM_MESSAGE);
    } finally {
      this.close(upload);
    }
  }

  private readonly stallsOf = (sender: string): number => {
    const stalls = this.stalls.get(sender);
    return stalls && this.clock.now() - stalls.at < STALL_MEMORY_MS ? stalls.count : 0;
  };

  /** After the isolate itself has been busy, every upload looks silent until it has had a turn to read. */
  private isLate(): boolean {
    return this.clock.now() - this.reviewedAt > 2 * REVIEW_MS;
  }

  private firstWaiter(): Upload | undefined {
    return this.waiting.values().next().value;
  }

  /** A large upload whose sender has just stalled does not race another sender's, which could lose time after time. */
  private mustYield(upload: Upload): boolean {
    const { pool, sender } = upload;
    if (pool.isSmall(upload) || this.stallsOf(sender) === 0) return false;
    const now = this.clock.now();
    for (const other of this.unfinished) {
      const isRival = other.pool === pool && other.bytesHeld > 0 && !pool.isSmall(other);
      if (isRival && this.stallsOf(other.sender) === 0 && !other.hasStalled(now, 0)) return true;
    }
    return false;
  }

  private grant(upload: Upload): boolean {
    if (this.mustYield(upload) || !upload.pool.grow(upload, upload.wanted)) return false;
    if (this.waiting.delete(upload)) {
      upload.enter("arriving", this.clock.now());
      upload.wake();
    }
    return true;
  }

  /** Oldest first. Senders that have just stalled come last, with their newest first, as that may be a genuine one. */
  private waitersInOrder(): Upload[] {
    const all = [...this.waiting];
    const late = all.filter(({ sender }) => this.stallsOf(sender) > 0).sort((a, b) => b.openedAt - a.openedAt);
    return [...all.filter(({ sender }) => this.stallsOf(sender) === 0), ...late];
  }

  /** The sender that holds the most comes first, and its longest silent upload. */
  private cutOrder(): Upload[] {
    return [...this.unfinished]
      .filter(({ bytesHeld }) => bytesHeld > 0)
      .sort((a, b) => b.pool.heldBy(b.sender) - a.pool.heldBy(a.sender) || a.promptAt - b.promptAt);
  }

  private makeRoomFor(waiter: Upload, candidates: Upload[]): void {
    const now = this.clock.now();
    if (waiter.state !== "waiting" || this.grant(waiter)) return;
    for (const upload of candidates) {
      if (upload === waiter || upload.pool !== waiter.pool || upload.state === "ended") continue;
      if (!upload.givesWayTo(waiter, now, this.stallsOf)) continue;
      this.cut(upload, now);
      if (this.grant(waiter)) return;
    }
  }

  private review(): void {
    const now = this.clock.now();
    this.wasLate = this.isLate() && !this.wasLate;
    this.reviewedAt = now;
    if (this.wasLate) return;
    for (const upload of this.complete) if (now - upload.since >= ABANDONED_MS) this.end(upload);
    for (const sender of this.stalls.keys()) if (this.stallsOf(sender) === 0) this.stalls.delete(sender);
    const candidates = this.cutOrder();
    // One upload for each sender may cut others. Were all to, fresh stallers would replace those known to have stalled.
    const served = new Set<string>();
    for (const waiter of this.waitersInOrder()) {
      this.makeRoomFor(waiter, served.has(waiter.sender) ? [] : candidates);
      served.add(waiter.sender);
    }
  }

  /** The oldest upload of the sender that has the most of them open. */
  private cutOldestOfBusiestSender(): void {
    let most: Upload[] = [];
    const bySender = new Map<string, Upload[]>();
    for (const upload of this.unfinished) {
      const own = bySender.get(upload.sender) ?? [];
      bySender.set(upload.sender, own);
      if (own.push(upload) > most.length) most = own;
    }
    this.cut(most[0] as Upload, this.clock.now());
  }

  private cut(upload: Upload, now: number): void {
    const stalls = this.stallsOf(upload.sender);
    if (upload.hasStalled(now, stalls)) this.stalls.set(upload.sender, { count: stalls + 1, at: now });
    this.end(upload);
    upload.cutOff.resolve();
    upload.wake();
  }

  private end(upload: Upload): void {
    upload.state = "ended";
    upload.pool.free(upload);
    for (const group of [this.unfinished, this.waiting, this.complete]) group.delete(upload);
  }
}
