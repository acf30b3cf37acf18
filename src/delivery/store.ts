import { and, count, eq, gt, lt, lte, type Placeholder, type SQLWrapper, sql } from "drizzle-orm";
import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";
import { migrate } from "drizzle-orm/durable-sqlite/migrator";
import migrations from "../../migrations/object/migrations.js";
import type { Progress } from "../core/delivery.ts";
import type { Parcel } from "../core/message.ts";
import type { Report } from "./ports.ts";
import { documents, fresh, journal, type Lane, waiting } from "./schema.ts";

const param = sql.placeholder;
const listed = (seq: SQLWrapper) => sql`${seq} in (select value from json_each(${param("seqs")}))`;
const unlisted = (seq: SQLWrapper) => sql`not ${listed(seq)}`;
const excluded = (column: string) => sql.raw(`excluded.${column}`);
const list = (seqs: number[]) => ({ seqs: JSON.stringify(seqs) });

/** SQLite plans a statement afresh at every run if its limit is a bare parameter, which costs more than the run. */
const limitOf = (value: Placeholder | number) => sql`${value} + 0` as unknown as Placeholder;

const DOCUMENT_IDS = { identity: 1, state: 2 } as const;

export type WaitingRow = typeof waiting.$inferSelect;

/** Built once for each object: building a query costs more than running it. */
const prepare = (db: DrizzleSqliteDODatabase) => ({
  addFresh: db
    .insert(fresh)
    .values({ seq: param("seq"), parcel: param("parcel") })
    .prepare(),
  removeFresh: db.delete(fresh).where(listed(fresh.seq)).prepare(),
  getFresh: db.select().from(fresh).where(listed(fresh.seq)).prepare(),
  firstFresh: db
    .select()
    .from(fresh)
    .where(unlisted(fresh.seq))
    .orderBy(fresh.seq)
    .limit(limitOf(param("limit")))
    .prepare(),
  freshSeqs: db
    .select({ seq: fresh.seq })
    .from(fresh)
    .where(and(gt(fresh.seq, param("after")), lt(fresh.seq, param("before"))))
    .orderBy(fresh.seq)
    .limit(limitOf(param("limit")))
    .prepare(),
  putWaiting: db
    .insert(waiting)
    .values({
      seq: param("seq"),
      lane: param("lane"),
      dueAt: param("dueAt"),
      progress: param("progress"),
      parcel: param("parcel"),
    })
    .onConflictDoUpdate({
      target: waiting.seq,
      set: { lane: excluded("lane"), dueAt: excluded("due_at"), progress: excluded("progress") },
    })
    .prepare(),
  removeWaiting: db.delete(waiting).where(listed(waiting.seq)).prepare(),
  getWaiting: db.select().from(waiting).where(listed(waiting.seq)).prepare(),
  anyWaiting: db.select({ seq: waiting.seq }).from(waiting).limit(limitOf(1)).prepare(),
  firstWaiting: db
    .select({ seq: waiting.seq, dueAt: waiting.dueAt })
    .from(waiting)
    .where(and(eq(waiting.lane, param("lane")), unlisted(waiting.seq)))
    .orderBy(waiting.dueAt)
    .limit(limitOf(param("limit")))
    .prepare(),
  addReport: db
    .insert(journal)
    .values({ report: param("report") })
    .prepare(),
  reportSizes: db
    .select({ id: journal.id, bytes: sql<number>`octet_length(${journal.report})` })
    .from(journal)
    .orderBy(journal.id)
    .limit(limitOf(param("limit")))
    .prepare(),
  reports: db
    .select()
    .from(journal)
    .where(lte(journal.id, param("id")))
    .orderBy(journal.id)
    .prepare(),
  removeReports: db
    .delete(journal)
    .where(lte(journal.id, param("id")))
    .prepare(),
  putDocument: db
    .insert(documents)
    .values({ id: param("id"), value: param("value") })
    .onConflictDoUpdate({ target: documents.id, set: { value: excluded("value") } })
    .prepare(),
});

/** An endpoint object's SQLite. Every call is synchronous. */
export class ObjectStore {
  private readonly queries: ReturnType<typeof prepare>;

  private constructor(
    private readonly storage: DurableObjectStorage,
    private readonly db: DrizzleSqliteDODatabase,
  ) {
    this.queries = prepare(db);
  }

  static async open(storage: DurableObjectStorage): Promise<ObjectStore> {
    const db = drizzle(storage);
    await migrate(db, migrations);
    return new ObjectStore(storage, db);
  }

  transaction<T>(work: () => T): T {
    return this.storage.transactionSync(work);
  }

  setAlarm(time: number): Promise<void> {
    return this.storage.setAlarm(time);
  }

  /** Removes the tables and the alarm too, so this store is of no use afterwards. */
  wipe(): Promise<void> {
    return this.storage.deleteAll();
  }

  read<T>(name: keyof typeof DOCUMENT_IDS): T | undefined {
    return this.db.select().from(documents).where(eq(documents.id, DOCUMENT_IDS[name])).get()?.value as T | undefined;
  }

  write(name: keyof typeof DOCUMENT_IDS, value: unknown): void {
    this.queries.putDocument.run({ id: DOCUMENT_IDS[name], value });
  }

  addFresh(parcel: Parcel): void {
    this.queries.addFresh.run({ seq: parcel.seq, parcel });
  }

  putWaiting(parcel: Parcel, progress: Progress, lane: Lane, dueAt: number): void {
    this.queries.putWaiting.run({ seq: parcel.seq, lane, dueAt, progress, parcel });
  }

  remove(table: "fresh" | "waiting", seqs: number[]): void {
    if (seqs.length > 0) (table === "fresh" ? this.queries.removeFresh : this.queries.removeWaiting).run(list(seqs));
  }

  getFresh(seqs: number[]): Parcel[] {
    return this.queries.getFresh.all(list(seqs)).map((row) => row.parcel);
  }

  getWaiting(seqs: number[]): WaitingRow[] {
    return seqs.length === 0 ? [] : this.queries.getWaiting.all(list(seqs));
  }

  firstFresh(limit: number, except: number[]): Parcel[] {
    return this.queries.firstFresh.all({ limit, ...list(except) }).map((row) => row.parcel);
  }

  /** Both bounds are excluded. */
  freshSeqs(after: number, before: number, limit: number): number[] {
    return this.queries.freshSeqs.all({ after, before, limit }).map((row) => row.seq);
  }

  hasWaiting(): boolean {
    return this.queries.anyWaiting.all().length > 0;
  }

  /** Earliest first, whether due or not. */
  firstWaiting(lane: Lane, limit: number, except: number[] = []): { seq: number; dueAt: number }[] {
    return this.queries.firstWaiting.all({ lane, limit, ...list(except) });
  }

  count(table: "fresh" | "waiting", lane?: Lane): number {
    const rows = this.db.select({ count: count() }).from(table === "fresh" ? fresh : waiting);
    return rows.where(lane && eq(waiting.lane, lane)).get()?.count ?? 0;
  }

  addReport(report: Report): void {
    this.queries.addReport.run({ report });
  }

  reportSizes(limit: number): { id: number; bytes: number }[] {
    return this.queries.reportSizes.all({ limit });
  }

  reportsUpTo(id: number): Report[] {
    return this.queries.reports.all({ id }).map((row) => row.report);
  }

  removeReportsUpTo(id: number): void {
    this.queries.removeReports.run({ id });
  }

  /** The journal's entries for these deliveries, as JSON, oldest first. */
  entriesFor(seqs: number[]): string[] {
    const rows = this.db.all<{ entry: string }>(sql`
      select json_remove(e.value, '$.attempt') as entry from ${journal} j, json_each(j.report, '$.entries') e
      where e.value ->> 'seq' in (select value from json_each(${JSON.stringify(seqs)})) order by j.id, e.key`);
    return rows.map((row) => row.entry);
  }
}
