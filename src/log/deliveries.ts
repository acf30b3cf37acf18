import type { Attempt, Standing, Status } from "../core/delivery.ts";
import { andAmong, listOf, sql } from "./db.ts";

export interface Delivery extends Standing {
  seq: number;
  target: string;
}

const COLUMNS = sql`d.seq, d.target, d.status, d.version, d.attempt_count as attemptCount, d.next_attempt_at as nextAttemptAt`;

/** What the log has of these messages' deliveries, to one target or to all. */
export function readDeliveries(db: D1Database, seqs: number[], target?: string): Promise<Delivery[]> {
  if (target !== undefined) {
    return sql`select ${COLUMNS} from deliveries d where d.target = ${target} and d.seq in ${listOf(seqs)}`.rows(db);
  }
  return sql`
    select ${COLUMNS} from messages m cross join json_each(m.targets) t
    cross join deliveries d on d.target = t.value and d.seq = m.seq
    where m.seq in ${listOf(seqs)}`.rows(db);
}

/** How many of each message's deliveries, to these targets or to all, have each status. */
export const countDeliveries = (db: D1Database, seqs: number[], targets?: string[]) =>
  sql`
    select m.seq, coalesce(d.status, 'pending') as status, count(*) as count
    from messages m cross join json_each(m.targets) t left join deliveries d on d.target = t.value and d.seq = m.seq
    where m.seq in ${listOf(seqs)} ${andAmong("t.value", targets)}
    group by 1, 2`.rows<{ seq: number; status: Status; count: number }>(db);

/** The highest seq that the log has for a target; none if it has never heard of it. */
export const newestDelivery = (db: D1Database, target: string) =>
  sql`select seq from deliveries where target = ${target} order by seq desc limit 1`.rows<{ seq: number }>(db);

export type LastAttempt = Pick<Attempt, "statusCode" | "error" | "startedAt">;
type Counted = Pick<Delivery, "target" | "seq" | "attemptCount">;

/** Each delivery with the outcome of its `attemptCount`-th attempt, if it has had one. */
export async function addLastAttempts<T extends Counted>(db: D1Database, deliveries: T[]) {
  const keys = deliveries.map(({ target, seq, attemptCount }) => [target, seq, attemptCount]);
  const rows = await sql`
    select json_remove(iif(e.value ->> 2 = 1,
      (select first_attempt from deliveries where target = e.value ->> 0 and seq = e.value ->> 1),
      (select attempt from attempts where target = e.value ->> 0 and seq = e.value ->> 1 and number = e.value ->> 2)
    ), '$.requestHeaders', '$.responseBody') as attempt
    from json_each(${keys}) e order by e.key`.rows<{ attempt: string | null }>(db);
  return deliveries.map((delivery, index) => ({
    ...delivery,
    lastAttempt: JSON.parse(rows[index]?.attempt ?? "null") as LastAttempt | null,
  }));
}

export interface LoggedAttempt extends Attempt {
  target: string;
  /** Sorts by start time, and is unique within a message. */
  position: string;
}

/** A message's attempts at these targets, newest first. */
export async function readAttempts(
  db: D1Database,
  seq: number,
  targets: string[],
  { limit, before = "~" }: { limit: number; before?: string },
): Promise<LoggedAttempt[]> {
  const rows = await sql`
    with logged as (
      select target, first_attempt as attempt from deliveries
      where target in ${listOf(targets)} and seq = ${seq} and first_attempt is not null
      union all
      select target, attempt from attempts where target in ${listOf(targets)} and seq = ${seq})
    select target, attempt, format('%014d%08d%s', attempt ->> 'startedAt', attempt ->> 'number', target) as position
    from logged where position < ${before} order by position desc limit ${limit}`.rows<
    Record<"target" | "attempt" | "position", string>
  >(db);
  return rows.map(({ attempt, ...row }) => ({ ...JSON.parse(attempt), ...row }));
}
