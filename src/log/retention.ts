import { listOf, type Sql, sql, transact } from "./db.ts";

export interface Doomed {
  seq: number;
  blob: string | null;
}

/** The messages below `before` of some owners, or of all but some. */
export interface Expiry {
  before: number;
  owners: { only: string[] } | { except: string[] };
}

const OF_STREAMS = sql`select m.seq, m.blob from streams s cross join messages m indexed by messages_by_stream on m.stream = s.id`;

/** Never a message that is unrouted or has a pending delivery. */
export function findExpired(db: D1Database, { before, owners }: Expiry, limit: number): Promise<Doomed[]> {
  const owned = "only" in owners ? sql`in ${listOf(owners.only)}` : sql`not in ${listOf(owners.except)}`;
  return sql`
    ${OF_STREAMS} where s.owner_id ${owned} and m.seq < ${before} and m.routed and not exists (
      select 1 from json_each(m.targets) t
      where coalesce((select status from deliveries where target = t.value and seq = m.seq), 'pending') = 'pending')
    limit ${limit}`.rows(db);
}

/** Hides a deleted project's messages at once, ahead of their removal. */
export async function hideOwner(db: D1Database, ownerId: string): Promise<void> {
  await sql`update streams set deleted = 1 where owner_id = ${ownerId} and not deleted`.rows(db);
}

export const findOwned = (db: D1Database, ownerId: string, limit: number): Promise<Doomed[]> =>
  sql`${OF_STREAMS} where s.owner_id = ${ownerId} limit ${limit}`.rows(db);

/** Deletes messages with their deliveries and attempts, up to about `rows` deliveries, and gives those that went. */
export async function deleteMessages(db: D1Database, seqs: number[], rows: number): Promise<Doomed[]> {
  // A message may have 500 deliveries, so the step is cut by their running total.
  const step: Sql = sql`
    select seq from (
      select seq, sum(json_array_length(targets)) over (order by seq rows between unbounded preceding and 1 preceding) as earlier
      from messages where seq in ${listOf(seqs)})
    where coalesce(earlier, 0) < ${rows}`;
  const theirs = sql`(target, seq) in (select t.value, m.seq from messages m cross join json_each(m.targets) t where m.seq in (${step}))`;
  const [, , deleted] = await transact<Doomed>(db, [
    sql`delete from attempts where ${theirs}`,
    sql`delete from deliveries where ${theirs}`,
    sql`delete from messages where seq in (${step}) returning seq, blob`,
  ]);
  return deleted?.results ?? [];
}

/** Drops the streams that have no message left, and the stats from before `hour`. */
export async function tidy(db: D1Database, hour: number, limit: number): Promise<void> {
  await transact(db, [
    sql`
      delete from streams where id in (
        select id from streams s where not exists (select 1 from messages where stream = s.id) limit ${limit})`,
    sql`
      delete from stats where (hour, account_id, target, origin) in (
        select hour, account_id, target, origin from stats where hour < ${hour} limit ${limit})`,
  ]);
}
