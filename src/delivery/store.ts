import { and, count, eq, gt, lt, lte, type Placeholder, type SQLWrapper, sql } from "drizzle-orm";
import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";
import { migrate } from "drizzle-orm/durable-sqlite/migrator";
import migrations from "../../migrations/object/migrations.js";
import type { DeliveryChange } from "../core/delivery.ts";
import type { OutgoingMessage } from "../core/message.ts";
import { timeOf } from "../core/message-id.ts";
import { categoryOf, type Delivery, dueAt, untried } from "./delivery.ts";
import { type Category, documents, fresh, journal, type Report, waiting } from "./schema.ts";

const param = sql.placeholder;
const listed = (seq: SQLWrapper) => sql`${seq} in (select value from json_each(${param("seqs")}))`;
const unlisted = (seq: SQLWrapper) => sql`not ${listed(seq)}`;
const excluded = (column: string) => sql.raw(`excluded.${column}`);
const list = (seqs: number[]) => ({ seqs: JSON.stringify(seqs) });

/** SQLite plans a statement afresh at every run if its limit is a bare parameter, which costs more than the run. */
const limitOf = (value: Placeholder | number) => sql`${value} + 0` as unknown as Placeholder;

const DOCUMENT_IDS = { identity: 1, state: 2 } as const;

const bound = (name: string) => sql`${param(name)}`;
const waitingColumns = {
  seq: bound("seq"),
  category: bound("category"),
  dueAt: bound("dueAt"),
  progress: bound("progress"),
};

/** Built once for each object: building a query costs more than running it. */
const prepare = (db: DrizzleSqliteDODatabase) => ({
  addFresh: db
    .insert(fresh)
    .values({ seq: param("seq"), message: param("message") })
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
  addWaiting: db
    .insert(waiting)
    .values({ ...waitingColumns, message: param("message") })
    .prepare(),
  // These two leave the body in SQLite, as a leased delivery may not carry it.
  moveToWaiting: db
    .insert(waiting)
    .select(
      sql`select ${sql.join(Object.values(waitingColumns), sql`, `)}, ${fresh.message} from ${fresh} where ${fresh.seq} = ${param("seq")}`,
    )
    .prepare(),
  updateWaiting: db
    .update(waiting)
    .set({ ...waitingColumns, seq: undefined })
    .where(eq(waiting.seq, param("seq")))
    .prepare(),
  waitingAfter: db
    .select({ seq: waiting.seq })
    .from(waiting)
    .where(gt(waiting.seq, param("after")))
    .orderBy(waiting.seq)
    .limit(limitOf(param("limit")))
    .prepare(),
  removeWaiting: db.delete(waiting).where(listed(waiting.seq)).prepare(),
  getWaiting: db.select().from(waiting).where(listed(waiting.seq)).prepare(),
  firstWaiting: db
    .select({ seq: waiting.seq, dueAt: waiting.dueAt })
    .from(waiting)
    .where(and(eq(waiting.category, param("category")), unlisted(waiting.seq)))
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

  save(added: OutgoingMessage[], updated: { before: Delivery; after: Delivery }[]): void {
    const { addFresh, addWaiting, moveToWaiting, updateWaiting, removeFresh, removeWaiting } = this.queries;
    const left = { fresh: [] as number[], waiting: [] as number[] };
    for (const message of added) addFresh.run({ seq: message.seq, message });
    for (const { before, after } of updated) {
      const { message, progress, table } = after;
      const { seq } = message;
      if (before.table && before.table !== table) left[before.table].push(seq);
      if (!table) continue;
      const query = before.table ? { fresh: moveToWaiting, waiting: updateWaiting }[before.table] : addWaiting;
      query.run({
        seq,
        category: categoryOf(progress),
        dueAt: dueAt(progress),
        progress: JSON.stringify(progress),
        message,
      });
    }
    if (left.fresh.length > 0) removeFresh.run(list(left.fresh));
    if (left.waiting.length > 0) removeWaiting.run(list(left.waiting));
  }

  getFresh(seqs: number[], countsTowardUsage: boolean): Delivery[] {
    return this.queries.getFresh.all(list(seqs)).map(({ message }) => untried(message, countsTowardUsage, "fresh"));
  }

  getWaiting(seqs: number[]): Delivery[] {
    const rows = seqs.length === 0 ? [] : this.queries.getWaiting.all(list(seqs));
    return rows.map(({ message, progress }) => ({ message, progress, table: "waiting" }));
  }

  /** The next seqs above `after`. */
  waitingAfter(after: number, limit: number): number[] {
    return this.queries.waitingAfter.all({ after, limit }).map(({ seq }) => seq);
  }

  firstFresh(limit: number, except: number[], countsTowardUsage: boolean): Delivery[] {
    return this.queries.firstFresh
      .all({ limit, ...list(except) })
      .map(({ message }) => untried(message, countsTowardUsage, "fresh"));
  }

  /** Both bounds are excluded. */
  freshSeqs(after = 0, before = Number.MAX_SAFE_INTEGER, limit = 1): number[] {
    return this.queries.freshSeqs.all({ after, before, limit }).map((row) => row.seq);
  }

  hasFreshOrResends(): boolean {
    return this.freshSeqs().length + this.firstWaiting("manual", 1).length > 0;
  }

  /** Earliest first, whether due or not. */
  firstWaiting(category: Category, limit: number, except: number[] = []): { seq: number; dueAt: number }[] {
    return this.queries.firstWaiting.all({ category, limit, ...list(except) });
  }

  count(category?: Category, table: typeof fresh | typeof waiting | typeof journal = waiting): number {
    return (
      this.db
        .select({ count: count() })
        .from(table)
        .where(category && eq(waiting.category, category))
        .get()?.count ?? 0
    );
  }

  /** `earliestAt` is when the delivery that has been due longest fell due, or the next one will. */
  backlog(): { backlog: number; earliestAt: number | null } {
    const firsts = (["retry", "scheduled", "replay"] as const).flatMap((category) => this.firstWaiting(category, 1));
    const times = [...this.freshSeqs().map(timeOf), ...firsts.map((row) => row.dueAt)];
    return {
      backlog: this.count(undefined, fresh) + this.count(),
      earliestAt: times.length > 0 ? Math.min(...times) : null,
    };
  }

  countReports(): number {
    return this.count(undefined, journal);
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

  /** The journal's changes to these deliveries, oldest first. */
  changesOf(seqs: number[]): DeliveryChange[] {
    const rows = this.db.all<{ entry: string }>(sql`
      select json_remove(e.value, '$.attempt') as entry from ${journal} j, json_each(j.report, '$.entries') e
      where e.value ->> 'seq' in (select value from json_each(${JSON.stringify(seqs)})) order by j.id, e.key`);
    return rows.map((row) => JSON.parse(row.entry));
  }
}
