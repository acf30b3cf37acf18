import { chunks, sum } from "../core/collections.ts";
import type { DeliveryChange, DeliveryState } from "../core/delivery.ts";
import { KIB } from "../core/limits.ts";
import { seqAt, timeOf } from "../core/message-id.ts";
import type { Needs } from "../dependencies.ts";
import type { Report } from "./schema.ts";
import type { ObjectStore } from "./store.ts";

/** Gives the router time to list a message's targets, so that recording the delivery need not, which saves a billed row. */
const FIRST_WAIT_MS = 50;
const INTERVAL_MS = 400;
/** A delivery that is still untried after this long is logged as pending. Most are done by then, and are written once. */
const PENDING_AFTER_MS = 800;
const BATCH = { bytes: 512 * KIB, bytesWhenMemoryIsShort: 32 * KIB, rows: 1000, pending: 1000 };
/** A change can reach about 50 KB, and a row must stay well under 2 MB. */
const CHANGES_PER_ROW = 32;
/** So many changes are worth a call of their own, whatever the interval. */
const FLUSH_AT_CHANGES = 500;

/** The object's stored list of what the log has yet to be told, and when to tell it. */
export class Journal {
  /** When the oldest row was added, and roughly how many changes there are. Null while it is empty. */
  #unflushed: { since: number; changes: number } | null = null;
  #flushedAt = 0;
  #highestLogged = 0;
  /** Untried deliveries up to this seq have been logged as pending. */
  #pendingLogged = 0;
  #nextPending: number | undefined;

  constructor(
    private readonly deps: Needs<"clock" | "deliveryMemory">,
    private readonly store: ObjectStore,
  ) {
    this.#reloadCounts(0);
  }

  get isEmpty(): boolean {
    return this.#unflushed === null;
  }

  /** When to flush next. */
  get dueAt(): number {
    if (this.#unflushed && this.#unflushed.changes >= FLUSH_AT_CHANGES) return 0;
    const reportsAt = this.#unflushed ? this.#unflushed.since + FIRST_WAIT_MS : Infinity;
    const pendingAt = this.#nextPending ? timeOf(this.#nextPending) + PENDING_AFTER_MS + 1 : Infinity;
    return Math.max(Math.min(reportsAt, pendingAt), this.#flushedAt + INTERVAL_MS);
  }

  noteLogged(seq: number): void {
    this.#highestLogged = Math.max(this.#highestLogged, seq);
  }

  /** Whether the delivery may have left the object, so that only the log can tell if it is a repeat. */
  mayBeLogged(seq: number): boolean {
    return seq <= this.#highestLogged;
  }

  /** To be called in the transaction that makes the changes, and that adds the `untried` deliveries. */
  append(report: Report, untried: { seq: number }[]): void {
    for (const { seq } of untried) {
      this.#pendingLogged = Math.min(this.#pendingLogged, seq - 1);
      this.#nextPending = Math.min(this.#nextPending ?? seq, seq);
    }
    if (report.entries.length === 0 && !report.health) return;
    const [first = [], ...rest] = chunks(report.entries, CHANGES_PER_ROW);
    this.store.addReport({ ...report, entries: first });
    for (const entries of rest) this.store.addReport({ entries, notices: [] });
    this.#unflushed ??= { since: this.deps.clock.now(), changes: 0 };
    this.#unflushed.changes += report.entries.length;
  }

  /**
   * Gives the oldest batch to `send`, as one report, drops it once that has succeeded, and says how many reports it had.
   * One flush at a time.
   */
  flush(countsTowardUsage: boolean, send: (report: Report) => Promise<void>): Promise<number> {
    const [batch = []] = chunks(this.store.reportSizes(BATCH.rows), BATCH.bytes, (row) => row.bytes);
    return this.deps.deliveryMemory.during(
      sum(batch, (row) => row.bytes),
      async (hasRoom) => {
        const [rows = []] = hasRoom ? [batch] : chunks(batch, BATCH.bytesWhenMemoryIsShort, (row) => row.bytes);
        await this.#flushUpTo(rows.at(-1)?.id ?? 0, countsTowardUsage, send);
        return rows.length;
      },
    );
  }

  async #flushUpTo(lastId: number, countsTowardUsage: boolean, send: (report: Report) => Promise<void>): Promise<void> {
    const { store } = this;
    const now = this.deps.clock.now();
    const reports = store.reportsUpTo(lastId);
    const changes = reports.flatMap((report) => report.entries);
    const before = this.#pendingLogged;
    const untried = store.freshSeqs(before, seqAt(now - PENDING_AFTER_MS), BATCH.pending);
    const pending = { at: now, counted: countsTowardUsage, status: "pending", version: 0, attemptCount: 0 } as const;
    this.#pendingLogged = untried.at(-1) ?? before;
    await send({
      entries: [...untried.map((seq) => ({ ...pending, seq, nextAttemptAt: timeOf(seq) })), ...changes],
      notices: reports.flatMap((report) => report.notices),
      health: reports.findLast((report) => report.health)?.health,
    }).catch((error: unknown) => {
      this.#pendingLogged = Math.min(this.#pendingLogged, before);
      throw error;
    });
    for (const { seq } of changes) this.noteLogged(seq);
    store.removeReportsUpTo(lastId);
    this.#flushedAt = untried.length === BATCH.pending ? 0 : now;
    this.#reloadCounts(now);
  }

  /** `logged`, as just read from the log, brought up to date. */
  latest(seqs: number[], logged: Map<number, DeliveryState>): Map<number, DeliveryState> {
    const states = new Map(logged);
    const changes: DeliveryChange[] = this.isEmpty || seqs.length === 0 ? [] : this.store.changesOf(seqs);
    for (const { seq, status, version, attemptCount, nextAttemptAt } of changes) {
      if (version >= (states.get(seq)?.version ?? 0)) states.set(seq, { status, version, attemptCount, nextAttemptAt });
    }
    return states;
  }

  #reloadCounts(since: number): void {
    const rows = this.store.reportSizes(BATCH.rows);
    const isFull = rows.length === BATCH.rows || sum(rows, (row) => row.bytes) > BATCH.bytes;
    this.#unflushed = rows.length > 0 ? { since, changes: isFull ? FLUSH_AT_CHANGES : 0 } : null;
    [this.#nextPending] = this.store.freshSeqs(this.#pendingLogged);
  }
}
