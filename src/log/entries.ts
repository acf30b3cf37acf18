import { hourOf } from "../core/clock.ts";
import type { Attempt, Entry } from "../core/delivery.ts";
import { timeOf } from "../core/message-id.ts";
import { listOf, type Sql, sql, transact } from "./db.ts";
import { addToUsage, monthOf, OPEN_FROM } from "./usage.ts";

type Attempted = Entry & { attempt: Attempt };

/** The entry `e`'s message and its stream. An entry for a message that has been deleted falls away here. */
const WITH_MESSAGE = sql`cross join messages m on m.seq = e.value ->> 0 cross join streams s on s.id = m.stream`;

/** A receiver's answer may quote the body, so it is left out once the message `m` is erased. */
const attemptIn = (json: Sql): Sql => sql`iif(m.erased, json_set(${json}, '$.responseBody', null), ${json})`;

/** The entries `e` whose delivery the log has not heard of, each with the hour of its message. */
const unheardOf = (target: string, entries: Entry[]): Sql => sql`
  json_each(${entries.map(({ seq }) => [seq, hourOf(timeOf(seq))])}) e ${WITH_MESSAGE}
  where not exists (select 1 from deliveries where target = ${target} and seq = m.seq)`;

function addStats(target: string, attempted: Attempted[], counted: Entry[]): Sql {
  const rows = attempted.map(({ seq, version, attempt }) => [
    seq,
    version,
    hourOf(attempt.startedAt),
    Number(attempt.error === null),
    attempt.durationMs,
  ]);
  return sql`
    insert into stats (hour, account_id, origin, target, succeeded, failed, total_ms, slowest_ms, deliveries)
    select hour, account_id, origin, ${target}, sum(succeeded), sum(attempts - succeeded), sum(ms), max(ms), sum(1 - attempts)
    from (
      select e.value ->> 2 as hour, s.account_id, s.origin, 1 as attempts, e.value ->> 3 as succeeded, e.value ->> 4 as ms
      from json_each(${rows}) e ${WITH_MESSAGE}
      where s.origin != 'test' and not exists (
        select 1 from deliveries where target = ${target} and seq = m.seq and version >= e.value ->> 1)
      union all
      select e.value ->> 1, s.account_id, s.origin, 0, 0, 0 from ${unheardOf(target, counted)})
    group by 1, 2, 3
    on conflict do update set succeeded = succeeded + excluded.succeeded, failed = failed + excluded.failed,
      total_ms = total_ms + excluded.total_ms, slowest_ms = max(slowest_ms, excluded.slowest_ms),
      deliveries = deliveries + excluded.deliveries`;
}

const addLateUsage = (target: string, counted: Entry[]): Sql =>
  addToUsage(sql`
    select s.account_id, ${monthOf(sql`e.value ->> 1`)}, s.origin, count(*)
    from ${unheardOf(target, counted)} and e.value ->> 1 < ${OPEN_FROM} group by 1, 2, 3`);

function saveStandings(target: string, latest: Entry[], attempted: Attempted[]): Sql {
  const firsts = new Map(
    attempted.filter(({ attempt }) => attempt.number === 1).map((each) => [each.seq, each.attempt]),
  );
  const rows = latest.map((entry) => [
    entry.seq,
    entry.status,
    entry.version,
    entry.attemptCount,
    entry.nextAttemptAt,
    entry.at,
    firsts.get(entry.seq),
  ]);
  return sql`
    insert into deliveries (target, seq, stream, status, version, attempt_count, next_attempt_at, updated_at, first_attempt)
    select ${target}, m.seq, m.stream, e.value ->> 1, e.value ->> 2, e.value ->> 3, e.value ->> 4, e.value ->> 5, ${attemptIn(sql`e.value ->> 6`)}
    from json_each(${rows}) e cross join messages m on m.seq = e.value ->> 0 where true
    on conflict do update set status = excluded.status, version = excluded.version, attempt_count = excluded.attempt_count,
      next_attempt_at = excluded.next_attempt_at, updated_at = excluded.updated_at,
      first_attempt = coalesce(first_attempt, excluded.first_attempt)
    where excluded.version > version`;
}

function addAttempts(target: string, entries: Attempted[]): Sql {
  return sql`
    insert or ignore into attempts (target, seq, number, attempt)
    select ${target}, m.seq, e.value ->> 1, ${attemptIn(sql`e.value ->> 2`)}
    from json_each(${entries.map(({ seq, attempt }) => [seq, attempt.number, attempt])}) e
    cross join messages m on m.seq = e.value ->> 0`;
}

/** Routing lists a message's targets, but not one named by a later retry, nor one that stopped matching halfway. */
const addTarget = (target: string, entries: Entry[]): Sql => sql`
  update messages set targets = json_insert(targets, '$[#]', ${target})
  where seq in ${listOf(entries.map(({ seq }) => seq))} and instr(targets, json_quote(${target})) = 0`;

const findErased = (entries: Entry[]): Sql =>
  sql`select seq from messages where seq in ${listOf(entries.map(({ seq }) => seq))} and erased`;

/**
 * Writes one target's entries, oldest first, in one transaction. Writing them again changes nothing:
 * stats and usage add only what the delivery rows, written after them, do not show yet.
 * Gives the seqs of the unfinished ones whose body has been erased.
 */
export async function saveEntries(db: D1Database, target: string, entries: Entry[]): Promise<number[]> {
  const latest = new Map<number, Entry>();
  for (const entry of entries) {
    if (entry.version >= (latest.get(entry.seq)?.version ?? 0)) latest.set(entry.seq, entry);
  }
  const counted = [...new Map(entries.filter((entry) => entry.counted).map((entry) => [entry.seq, entry])).values()];
  const attempted = entries.filter((entry): entry is Attempted => entry.attempt !== undefined);
  const later = attempted.filter(({ attempt }) => attempt.number > 1);
  const unfinished = [...latest.values()].filter(({ status }) => status === "pending" || status === "held");
  const results = await transact<{ seq: number }>(db, [
    addStats(target, attempted, counted),
    addLateUsage(target, counted),
    ...(later.length > 0 ? [addAttempts(target, later)] : []),
    saveStandings(target, [...latest.values()], attempted),
    addTarget(target, [...latest.values()]),
    ...(unfinished.length > 0 ? [findErased(unfinished)] : []),
  ]);
  return results.flatMap((result) => result.results.map(({ seq }) => seq));
}
