import { chunks } from "../core/collections.ts";
import type { Entry, Standing } from "../core/delivery.ts";
import { KIB } from "../core/limits.ts";
import { seqAt, timeOf } from "../core/message-id.ts";
import type { Ledger, Watcher } from "./ledger.ts";
import type { World } from "./ports.ts";

/** Lets the router mark a message before its delivery is written, which saves a billed row. */
const FIRST_WAIT_MS = 50;
const INTERVAL_MS = 400;
/** A delivery that is still untried after this long is logged as pending. Most are done by then, and are written once. */
const ANNOUNCE_AFTER_MS = 800;
const ANNOUNCE_STEP = 1000;
const STEP_BYTES = 512 * KIB;
const STEP_ROWS = 1000;
/** So many entries are worth a call of their own, whatever the interval. */
const PLENTY = 500;
const END = Number.MAX_SAFE_INTEGER;

/** Moves the journal to D1 in batches. Its methods that call D1 are run on the line. */
export class Logbook implements Watcher {
  /** A delivery with a seq up to this may have left the object, so only D1 can tell whether it is a repeat. */
  forgotten: number;
  private journal: { since: number; entries: number } | null = null;
  private announced = 0;
  private firstUnannounced: number | undefined;
  private flushedAt = 0;

  constructor(
    private readonly world: World,
    private readonly ledger: Ledger,
    private readonly cancelErased: (seqs: number[]) => Promise<void>,
  ) {
    this.forgotten = ledger.state.highWater;
    this.look(0);
  }

  private look(since: number): void {
    const { store } = this.ledger;
    const rows = store.reportSizes(STEP_ROWS);
    const isFull = rows.length === STEP_ROWS || rows.reduce((sum, row) => sum + row.bytes, 0) > STEP_BYTES;
    this.journal = rows.length > 0 ? { since, entries: isFull ? PLENTY : 0 } : null;
    [this.firstUnannounced] = store.freshSeqs(this.announced, END, 1);
  }

  get isEmpty(): boolean {
    return this.journal === null;
  }

  journaled(entries: number): void {
    this.journal ??= { since: this.world.clock.now(), entries: 0 };
    this.journal.entries += entries;
  }

  addedFresh(seq: number): void {
    this.announced = Math.min(this.announced, seq - 1);
    this.firstUnannounced = Math.min(this.firstUnannounced ?? seq, seq);
  }

  /** When to flush next. */
  get dueAt(): number {
    if (this.journal && this.journal.entries >= PLENTY) return 0;
    const journalAt = this.journal ? this.journal.since + FIRST_WAIT_MS : Infinity;
    const announceAt = this.firstUnannounced ? timeOf(this.firstUnannounced) + ANNOUNCE_AFTER_MS + 1 : Infinity;
    return Math.max(Math.min(journalAt, announceAt), this.flushedAt + INTERVAL_MS);
  }

  /** Sends the oldest part of the journal, and drops it only once D1 has it. */
  async flush(): Promise<void> {
    const { store, target } = this.ledger;
    const now = this.world.clock.now();
    const lastId = chunks(store.reportSizes(STEP_ROWS), STEP_BYTES, (row) => row.bytes)[0]?.at(-1)?.id ?? 0;
    const reports = store.reportsUpTo(lastId);
    const entries = reports.flatMap((report) => report.entries);

    const untried = store.freshSeqs(this.announced, seqAt(now - ANNOUNCE_AFTER_MS), ANNOUNCE_STEP);
    const counted = this.ledger.identity?.config?.kind !== "listener";
    const pending = untried.map(
      (seq): Entry => ({
        seq,
        at: now,
        counted,
        status: "pending",
        version: 0,
        attemptCount: 0,
        nextAttemptAt: timeOf(seq),
      }),
    );
    const announcedBefore = this.announced;
    this.announced = untried.at(-1) ?? announcedBefore;
    try {
      const erased = await this.world.upstream.report(target, {
        entries: [...pending, ...entries],
        notices: reports.flatMap((report) => report.notices),
        health: reports.findLast((report) => report.health)?.health,
      });
      // An erasure goes to the targets that its message lists, and a hand-over or resend may have been under way.
      if (erased.length > 0) await this.cancelErased(erased);
    } catch (error) {
      this.announced = Math.min(this.announced, announcedBefore);
      throw error;
    }
    for (const { seq } of entries) this.forgotten = Math.max(this.forgotten, seq);
    store.removeReportsUpTo(lastId);
    this.flushedAt = untried.length === ANNOUNCE_STEP ? 0 : now;
    this.look(now);
  }

  /** Flushes what is in the journal now; what is added meanwhile may stay. */
  async catchUp(): Promise<void> {
    const steps = chunks(this.ledger.store.reportSizes(END), STEP_BYTES, (row) => row.bytes);
    for (const step of steps) for (const _ of chunks(step, STEP_ROWS)) await this.flush();
  }

  /** `logged`, as just read from D1, brought up to date from the journal. */
  latest(seqs: number[], logged: Map<number, Standing>): Map<number, Standing> {
    const standings = new Map(logged);
    if (this.isEmpty || seqs.length === 0) return standings;
    for (const json of this.ledger.store.entriesFor(seqs)) {
      const entry: Entry = JSON.parse(json);
      if (entry.version >= (standings.get(entry.seq)?.version ?? 0)) standings.set(entry.seq, entry);
    }
    return standings;
  }
}
