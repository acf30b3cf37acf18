import type { Origin } from "../core/message.ts";
import type { SeqRange } from "../core/message-id.ts";
import { andAmong, type Sql, sql } from "./db.ts";
import { inRange, unsentTo } from "./search.ts";

/** Which of a target's deliveries a recover is about. */
export interface Selection {
  range: SeqRange;
  origins: readonly Origin[];
}

export interface Unsent extends Selection {
  status: "held" | "exhausted";
  /** Leaves out any that reached the status after this time. */
  asOf: number;
}

const selectUnsent = (target: string, { status, range, origins, asOf }: Unsent): Sql => sql`
  select d.seq from ${unsentTo(target, status)} and ${inRange(sql`d.seq`, range)} and d.updated_at <= ${asOf}
    and exists (select 1 from streams s where s.id = d.stream and not s.deleted ${andAmong("s.origin", origins)})
    and not (select erased from messages where seq = d.seq)`;

/** Oldest first. */
export async function findUnsent(db: D1Database, target: string, unsent: Unsent, limit: number): Promise<number[]> {
  const rows = await sql`${selectUnsent(target, unsent)} order by d.seq limit ${limit}`.rows<{ seq: number }>(db);
  return rows.map(({ seq }) => seq);
}

export const countUnsent = (db: D1Database, target: string, unsent: Unsent) =>
  sql`select count(*) as count from (${selectUnsent(target, unsent)})`.rows<{ count: number }>(db);

const NOT_A_TEST = sql`(select origin from streams where id = d.stream) != 'test'`;

/** A target's held and exhausted deliveries, counted without reading their rows. */
export const countByStatus = (db: D1Database, target: string) =>
  sql`
    select (select count(*) from ${unsentTo(target, "held")} and ${NOT_A_TEST}) as held,
      (select count(*) from ${unsentTo(target, "exhausted")} and ${NOT_A_TEST}) as exhausted`.rows<
    Record<Unsent["status"], number>
  >(db);

/** Cancels up to `limit` of a deleted endpoint's held deliveries, and gives them. */
export const cancelHeld = (db: D1Database, target: string, now: number, limit: number) =>
  sql`
    update deliveries set status = 'canceled', version = version + 1, updated_at = ${now}
    where target = ${target} and seq in (select d.seq from ${unsentTo(target, "held")} limit ${limit})
    returning seq`.rows<{ seq: number }>(db);
