import { andAmong, listOf, sql } from "./db.ts";
import { streamMatches, unsuccessful } from "./search.ts";

export interface HourTotal {
  hour: number;
  /** Null when the totals are the whole account's. */
  target: string | null;
  succeeded: number;
  failed: number;
  totalMs: number;
  slowestMs: number;
}

/** Attempts in these hours, by target where `targets` is given. */
export const readStats = (
  db: D1Database,
  accountId: string,
  hours: number[],
  targets?: string[],
): Promise<HourTotal[]> =>
  sql`
    select hour, ${targets ? sql`target` : sql`null`} as target, sum(succeeded) as succeeded, sum(failed) as failed,
      sum(total_ms) as totalMs, max(slowest_ms) as slowestMs
    from stats where hour in ${listOf(hours)} and account_id = ${accountId} ${andAmong("target", targets)}
    group by 1, 2`.rows(db);

export const readRecentAttempts = (db: D1Database, fromHour: number) =>
  sql`select total(succeeded) as succeeded, total(failed) as failed from stats where hour >= ${fromHour}`.rows<{
    succeeded: number;
    failed: number;
  }>(db);

/** The encrypted URL credentials of the callbacks that are pending, counted by the id of their key. */
export const countCallbackKeys = (db: D1Database) =>
  sql`
    select substr(sealed, 1, instr(sealed, '.') - 1) as keyId, count(*) as count from (
      select (select direct ->> 'credentials' from messages where seq = d.seq) as sealed
      from streams s cross join ${unsuccessful("pending")} and s.origin = 'callback')
    where sealed is not null group by 1`.rows<{ keyId: string; count: number }>(db);

/** The pending deliveries of one account, or of all. */
export const readBacklog = (db: D1Database, accountId?: string) =>
  sql`
    select count(*) as count, min(d.next_attempt_at) as earliestAt from streams s cross join ${unsuccessful("pending")}
      and ${accountId ? streamMatches({ accountId }) : sql`not s.deleted`}`.rows<{
    count: number;
    earliestAt: number | null;
  }>(db);
