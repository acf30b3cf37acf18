import { andEquals, type Sql, sql, transact } from "./sql.ts";

/*
 * A new delivery is counted in the row of `stats` that its attempt writes anyway, which saves a billed row.
 * The sweep closes past hours by adding them to `usage`; a delivery that is logged later than that is added directly.
 */

/** The first hour that is not closed. */
export const OPEN_FROM = sql`coalesce((select value from marks where name = 'open_from'), 0)`;

export const monthOf = (hour: Sql): Sql => sql`strftime('%Y-%m', (${hour}) * 3600, 'unixepoch')`;

/** Adds rows of account, month, origin and count. */
export const addToUsage = (rows: Sql): Sql => sql`
  insert into usage (account_id, month, origin, deliveries) ${rows}
  on conflict do update set deliveries = deliveries + excluded.deliveries`;

const OPEN_HOURS = sql`stats where hour >= ${OPEN_FROM} and deliveries > 0`;

export async function closeHoursBefore(db: D1Database, hour: number): Promise<void> {
  await transact(db, [
    addToUsage(sql`
      select account_id, ${monthOf(sql`hour`)}, origin, sum(deliveries) from ${OPEN_HOURS} and hour < ${hour} group by 1, 2, 3`),
    sql`
      insert into marks (name, value) values ('open_from', ${hour})
      on conflict do update set value = excluded.value where excluded.value > value`,
  ]);
}

export function selectUsage(of?: { accountId: string; month: string }): Sql {
  const inAccount = andEquals("account_id", of?.accountId);
  return sql`
    select origin, sum(deliveries) as deliveries from (
      select origin, deliveries from usage where true ${inAccount} ${andEquals("month", of?.month)}
      union all
      select origin, deliveries from ${OPEN_HOURS} ${inAccount} ${of && sql`and ${monthOf(sql`hour`)} = ${of.month}`})
    group by origin`;
}
