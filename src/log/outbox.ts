import { listOf, sql, transact } from "./db.ts";
import { streamMatches, unsuccessful } from "./search.ts";

const mark = (name: "checked" | "chased") => sql`coalesce((select value from marks where name = ${name}), 0)`;

/** The targets of the message `m` that the log has heard nothing from. */
const SILENT_TARGETS = sql`
  from json_each(m.targets) t where not exists (select 1 from deliveries where target = t.value and seq = m.seq)`;
const STRAGGLING = sql`(not m.routed or exists (select 1 ${SILENT_TARGETS}))`;

/**
 * Looks once at each of the next `limit` messages below `before`, notes those that are straggling, and says whether
 * it moved on. Reading each row once is far cheaper than an index on the outbox mark, which every message would write.
 */
export async function checkMessages(db: D1Database, before: number, limit: number): Promise<boolean> {
  const next = sql`select seq from messages where seq > ${mark("checked")} and seq < ${before} order by seq limit ${limit}`;
  const [, moved] = await transact(db, [
    sql`insert or ignore into stragglers select m.seq from messages m where m.seq in (${next}) and ${STRAGGLING}`,
    sql`
      insert into marks (name, value) select 'checked', seq from (${next}) where true order by seq desc limit 1
      on conflict do update set value = excluded.value returning value`,
  ]);
  return Boolean(moved?.results.length);
}

export interface Straggler {
  seq: number;
  ownerId: string;
  routed: boolean;
  silentTargets: string[];
}

/** The next `limit` stragglers. Calls take turns through them all, so that none can starve the rest. */
export async function nextStragglers(db: D1Database, limit: number): Promise<{ found: Straggler[]; more: boolean }> {
  const page = sql`select seq from stragglers where seq > ${mark("chased")} order by seq limit ${limit}`;
  type Row = { seq: number; ownerId: string | null; routed: number; silentTargets: string; straggling: number };
  const rows = await sql`
    select p.seq, s.owner_id as ownerId, m.routed, (select json_group_array(t.value) ${SILENT_TARGETS}) as silentTargets,
      not s.deleted and ${STRAGGLING} as straggling
    from (${page}) p left join messages m on m.seq = p.seq left join streams s on s.id = m.stream
    order by p.seq`.rows<Row>(db);
  const more = rows.length === limit;
  const settled = rows.filter((row) => !row.straggling).map((row) => row.seq);
  await transact(db, [
    // Checked again, as an erasure may have put the message back in the outbox meanwhile.
    sql`
      delete from stragglers where seq in ${listOf(settled)} and not exists (
        select 1 from messages m cross join streams s on s.id = m.stream
        where m.seq = stragglers.seq and not m.routed and not s.deleted)`,
    sql`
      insert into marks (name, value) values ('chased', ${more ? rows.at(-1)?.seq : 0})
      on conflict do update set value = excluded.value where value != excluded.value`,
  ]);
  const found = rows.flatMap(({ seq, ownerId, routed, silentTargets, straggling }) =>
    straggling && ownerId ? [{ seq, ownerId, routed: routed === 1, silentTargets: JSON.parse(silentTargets) }] : [],
  );
  return { found, more };
}

const UNROUTED = sql`
  select m.seq, m.stream from stragglers g cross join messages m on m.seq = g.seq where not m.routed
  union
  select seq, stream from messages where seq > ${mark("checked")} and not routed`;

export const countUnrouted = (db: D1Database) =>
  sql`select count(*) as count, min(seq) as oldest from (${UNROUTED})`.rows<{ count: number; oldest: number | null }>(
    db,
  );

export const findUnrouted = (db: D1Database, ownerIds: string[], limit: number) =>
  sql`
    select u.seq, s.owner_id as ownerId from (${UNROUTED}) u cross join streams s on s.id = u.stream
    where s.owner_id in ${listOf(ownerIds)} order by u.seq limit ${limit}`.rows<{ seq: number; ownerId: string }>(db);

/** Targets with a pending delivery that was due before `time`, of all accounts or of one account's callbacks. */
export async function targetsDueBefore(db: D1Database, time: number, callbacksOf?: string): Promise<string[]> {
  const streams =
    callbacksOf && streamMatches({ accountId: callbacksOf, ownerIds: [callbacksOf], origins: ["callback"] });
  const rows = await sql`
    select distinct d.target from streams s cross join ${unsuccessful("pending")}
      and coalesce(d.next_attempt_at, 0) < ${time} and ${streams || sql`not s.deleted`}`.rows<{ target: string }>(db);
  return rows.map(({ target }) => target);
}
