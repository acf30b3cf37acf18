import { sum } from "../core/collections.ts";
import { LIMITS } from "../core/limits.ts";
import type { Totals } from "./message-log.ts";
import { streamMatches, unsuccessful } from "./search.ts";
import { andAmong, listOf, type Sql, sql } from "./sql.ts";
import { bindingName, type Databases, type Storage } from "./storage.ts";
import { selectUsage } from "./usage.ts";

const NEARLY_FULL = 0.7;

export const readSizes = (dbs: Databases) =>
  dbs.all(async (db, shard) => {
    const bytes = (await sql`select 1`.on(db).run()).meta.size_after;
    const nearlyFull = bytes >= NEARLY_FULL * LIMITS.databaseBytes;
    return { shard, binding: bindingName(shard), bytes, nearlyFull };
  });

export function totals({ dbs }: Storage): Totals {
  const fromAll = <Row>(query: Sql) => dbs.all<Row>((db) => query.rows<Row>(db));
  return {
    readStats: (accountId, hours, targets) =>
      fromAll(sql`
        select hour, ${targets ? sql`target` : sql`null`} as target, sum(succeeded) as succeeded, sum(failed) as failed,
          sum(total_ms) as totalMs, max(slowest_ms) as slowestMs
        from stats where hour in ${listOf(hours)} and account_id = ${accountId} ${andAmong("target", targets)}
        group by 1, 2`),
    countAttemptsSince: (hour) =>
      fromAll(sql`select total(succeeded) as succeeded, total(failed) as failed from stats where hour >= ${hour}`),
    async readBacklog(accountId) {
      const rows = await fromAll<{ count: number; earliestAt: number | null }>(sql`
        select count(*) as count, min(d.next_attempt_at) as earliestAt from streams s cross join ${unsuccessful("pending")}
          and ${accountId ? streamMatches({ accountId }) : sql`not s.deleted`}`);
      const times = rows.flatMap(({ earliestAt }) => earliestAt ?? []);
      return { backlog: sum(rows, ({ count }) => count), earliestAt: times.length > 0 ? Math.min(...times) : null };
    },
    readUsage: (of) => fromAll(selectUsage(of)),
    async countBefore({ id, shard }, before, limit) {
      const [row] = await sql`
        select count(*) as count from (
          select 1 from streams s cross join messages m indexed by messages_by_stream on m.stream = s.id
          where s.owner_id = ${id} and m.seq < ${before} limit ${limit})`.rows<{ count: number }>(dbs.get(shard));
      return row?.count ?? 0;
    },
    countReasons: () =>
      fromAll(sql`
        select reason, count(*) as count from delivery_reasons r
        cross join deliveries d on d.target = r.target and d.seq = r.seq and d.version = r.version
        where d.status in ('pending', 'held') group by 1`),
    countCallbackKeys: () =>
      sql`
        select substr(sealed, 1, instr(sealed, '.') - 1) as keyId, count(*) as count from (
          select (select direct ->> 'credentials' from messages where seq = d.seq) as sealed
          from streams s cross join ${unsuccessful("pending")} and s.origin = 'callback')
        where sealed is not null group by 1`.rows(dbs.get(0)),
    readSizes: () => readSizes(dbs),
    missingBindings: (shards) => [...shards].filter((shard) => !dbs.byShard.has(shard)).map(bindingName),
  };
}
