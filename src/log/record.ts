import { hourOf } from "../core/clock.ts";
import type { Attempt, DeliveryChange, DeliveryState } from "../core/delivery.ts";
import { callbackAccount, toOutgoing } from "../core/message.ts";
import { timeOf } from "../core/message-id.ts";
import type { Recording } from "./message-log.ts";
import { readMessages } from "./messages.ts";
import { listOf, type Sql, sql, transact } from "./sql.ts";
import type { Storage } from "./storage.ts";
import { addToUsage, monthOf, OPEN_FROM } from "./usage.ts";

type Attempted = DeliveryChange & { attempt: Attempt };

/** The change `e`'s message and its stream. A change for a message that has been deleted falls away here. */
const WITH_MESSAGE = sql`cross join messages m on m.seq = e.value ->> 0 cross join streams s on s.id = m.stream`;

/** A receiver's answer may quote the body, so it is left out once the message `m` is erased. */
const attemptIn = (json: Sql): Sql => sql`iif(m.erased, json_set(${json}, '$.responseBody', null), ${json})`;

/** The changes `e` whose delivery the log has not heard of, each with the hour of its message. */
const notYetLogged = (target: string, changes: DeliveryChange[]): Sql => sql`
  json_each(${changes.map(({ seq }) => [seq, hourOf(timeOf(seq))])}) e ${WITH_MESSAGE}
  where not exists (select 1 from deliveries where target = ${target} and seq = m.seq)`;

function addStats(target: string, attempted: Attempted[], counted: DeliveryChange[]): Sql {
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
      select e.value ->> 1, s.account_id, s.origin, 0, 0, 0 from ${notYetLogged(target, counted)})
    group by 1, 2, 3
    on conflict do update set succeeded = succeeded + excluded.succeeded, failed = failed + excluded.failed,
      total_ms = total_ms + excluded.total_ms, slowest_ms = max(slowest_ms, excluded.slowest_ms),
      deliveries = deliveries + excluded.deliveries`;
}

/** For deliveries whose hour of `stats` has been added to the usage already. */
const addLateUsage = (target: string, counted: DeliveryChange[]): Sql =>
  addToUsage(sql`
    select s.account_id, ${monthOf(sql`e.value ->> 1`)}, s.origin, count(*)
    from ${notYetLogged(target, counted)} and e.value ->> 1 < ${OPEN_FROM} group by 1, 2, 3`);

function saveStates(target: string, latest: DeliveryChange[], attempted: Attempted[]): Sql {
  const firsts = new Map(
    attempted.filter(({ attempt }) => attempt.number === 1).map((each) => [each.seq, each.attempt]),
  );
  const rows = latest.map((change) => [
    change.seq,
    change.status,
    change.version,
    change.attemptCount,
    change.nextAttemptAt,
    change.at,
    firsts.get(change.seq),
  ]);
  return sql`
    insert into deliveries (target, seq, stream, status, version, attempt_count, next_attempt_at, updated_at, first_attempt)
    select ${target}, m.seq, m.stream, e.value ->> 1, e.value ->> 2, e.value ->> 3, e.value ->> 4, e.value ->> 5, ${attemptIn(sql`e.value ->> 6`)}
    from json_each(${rows}) e cross join messages m on m.seq = e.value ->> 0 where true
    on conflict do update set status = excluded.status, version = excluded.version, attempt_count = excluded.attempt_count,
      next_attempt_at = excluded.next_attempt_at, updated_at = iif(status = excluded.status, updated_at, excluded.updated_at),
      first_attempt = coalesce(first_attempt, excluded.first_attempt)
    where excluded.version > version`;
}

function addAttempts(target: string, changes: Attempted[]): Sql {
  return sql`
    insert or ignore into attempts (target, seq, number, attempt)
    select ${target}, m.seq, e.value ->> 1, ${attemptIn(sql`e.value ->> 2`)}
    from json_each(${changes.map(({ seq, attempt }) => [seq, attempt.number, attempt])}) e
    cross join messages m on m.seq = e.value ->> 0`;
}

/** Routing lists a message's targets, but not one named by a later resend, nor one deleted between two tries at routing. */
const addTarget = (target: string, changes: DeliveryChange[]): Sql => sql`
  update messages set targets = json_insert(targets, '$[#]', ${target})
  where seq in ${listOf(changes.map(({ seq }) => seq))} and instr(targets, json_quote(${target})) = 0`;

const addReasons = (target: string, changes: DeliveryChange[]): Sql => sql`
  insert into delivery_reasons (target, seq, version, reason)
  select ${target}, value ->> 0, value ->> 1, value ->> 2 from json_each(${changes.map(({ seq, version, reason }) => [seq, version, reason])})
  where true on conflict do update set version = excluded.version, reason = excluded.reason where excluded.version > version`;

const findErased = (changes: DeliveryChange[]): Sql => sql`
  select e.value as seq from json_each(${changes.map(({ seq }) => seq)}) e where not exists (
    select 1 from messages m cross join streams s on s.id = m.stream where m.seq = e.value and not m.erased and not s.deleted)`;

/** Writing changes again alters nothing: stats and usage add only what the delivery rows do not show yet. */
async function saveChanges(db: D1Database, target: string, changes: DeliveryChange[]): Promise<number[]> {
  const latest = new Map<number, DeliveryChange>();
  for (const change of changes) {
    if (change.version >= (latest.get(change.seq)?.version ?? 0)) latest.set(change.seq, change);
  }
  const counted = [
    ...new Map(changes.filter((change) => change.counted).map((change) => [change.seq, change])).values(),
  ];
  const attempted = changes.filter((change): change is Attempted => change.attempt !== undefined);
  const later = attempted.filter(({ attempt }) => attempt.number > 1);
  const unfinished = [...latest.values()].filter(({ status }) => status === "pending" || status === "held");
  const withReason = [...latest.values()].filter(({ reason }) => reason);
  const results = await transact<{ seq: number }>(db, [
    addStats(target, attempted, counted),
    addLateUsage(target, counted),
    ...(later.length > 0 ? [addAttempts(target, later)] : []),
    saveStates(target, [...latest.values()], attempted),
    ...(withReason.length > 0 ? [addReasons(target, withReason)] : []),
    addTarget(target, [...latest.values()]),
    ...(unfinished.length > 0 ? [findErased(unfinished)] : []),
  ]);
  return results.flatMap((result) => result.results.map(({ seq }) => seq));
}

export function recording({ dbs }: Storage): Recording {
  async function statesOf(target: string, seqs: number[]) {
    const rows = await dbs.each(seqs, (db, some) =>
      sql`
        select seq, status, version, attempt_count as attemptCount, next_attempt_at as nextAttemptAt
        from deliveries where target = ${target} and seq in ${listOf(some)}`.rows<DeliveryState & { seq: number }>(db),
    );
    return new Map(rows.map(({ seq, ...state }) => [seq, state]));
  }
  return {
    statesOf,
    record: (target, changes) => dbs.each(changes, (db, some) => saveChanges(db, target, some)),
    async load(target, seqs) {
      const messages = await dbs.each(seqs, (db, some) => readMessages(db, some, { withBody: true }));
      const states = await statesOf(target, seqs);
      return messages.map((message) => ({ message: toOutgoing(message), state: states.get(message.seq) }));
    },
    async newestSeqOf(target) {
      const newest = sql`select seq from deliveries where target = ${target} order by seq desc limit 1`;
      // A callback's object must not depend on the databases of projects.
      return Math.max(
        0,
        ...(await (callbackAccount(target) ? newest.seqs(dbs.get(0)) : dbs.all((db) => newest.seqs(db), 1))),
      );
    },
  };
}
