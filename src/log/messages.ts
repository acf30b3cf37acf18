import type { Routable } from "../core/matching.ts";
import type { Parcel } from "../core/message.ts";
import { parseMessageId, shardOf } from "../core/message-id.ts";
import { type LogDbs, listOf, type Sql, sql, transact } from "./db.ts";

export interface Message extends Parcel, Routable {
  accountId: string;
  eventId: string;
  routed: boolean;
  targets: string[];
}

type Encoded = "routed" | "erased" | "targets" | "headers" | "direct";
type Row = Omit<Message, Encoded> & {
  routed: number;
  erased: number;
  targets: string;
  headers: string | null;
  direct: string | null;
};

export interface Read {
  /** Otherwise `body` is null. */
  withBody?: boolean;
  /** A further condition on the message `m`. */
  and?: Sql;
}

/** Leaves out the messages of deleted projects. */
export async function readMessages(db: D1Database, seqs: number[], { withBody, and }: Read = {}): Promise<Message[]> {
  if (seqs.length === 0) return [];
  const rows = await sql`
    select m.seq, m.nonce, m.routed, m.erased, m.targets, m.event_id as eventId, m.deliver_at as deliverAt,
      m.content_type as contentType, m.headers, m.direct, m.size, m.blob, ${withBody ? sql`m.body` : sql`null`} as body,
      s.account_id as accountId, s.owner_id as ownerId, s.origin, s.source_id as sourceId, s.type
    from messages m cross join streams s on s.id = m.stream
    where m.seq in ${listOf(seqs)} and not s.deleted ${and}`.rows<Row>(db);
  return rows.map((row) => ({
    ...row,
    routed: row.routed === 1,
    erased: row.erased === 1,
    targets: JSON.parse(row.targets),
    headers: row.headers === null ? null : JSON.parse(row.headers),
    direct: row.direct === null ? null : JSON.parse(row.direct),
  }));
}

/** By its public id, which names its database. */
export async function findMessage(logs: LogDbs, id: string, read?: Read): Promise<Message | undefined> {
  const key = parseMessageId(id);
  const db = key && logs.byShard.get(shardOf(key.seq));
  if (!key || !db) return undefined;
  return (await readMessages(db, [key.seq], read)).find(({ nonce }) => nonce === key.nonce);
}

export const readUnrouted = (db: D1Database, seqs: number[]): Promise<Message[]> =>
  readMessages(db, seqs, { withBody: true, and: sql`and not m.routed` });

export function toParcel(message: Message): Parcel {
  const { seq, nonce, origin, type, deliverAt, contentType, headers, direct, size, body, blob, erased } = message;
  return { seq, nonce, origin, type, deliverAt, contentType, headers, direct, size, body, blob, erased };
}

/** Messages that went to the same targets. */
export interface Routing {
  seqs: number[];
  targets: string[];
  /** As it was when they were read. A message erased since then stays unrouted, so that its targets hear of it. */
  erased: boolean;
}

/** The `targets` column with these added. */
const withTargets = (targets: string[]): Sql => sql`
  iif(targets = '[]', ${targets}, (select json_group_array(value)
    from (select value from json_each(targets) union select value from json_each(${targets}))))`;

/** Clears the outbox mark. Targets that an earlier, unfinished routing reached are kept. */
export async function markRouted(db: D1Database, routings: Routing[]): Promise<void> {
  const updates = routings.map(
    ({ seqs, targets, erased }) => sql`
      update messages set routed = 1, targets = ${withTargets(targets)}
      where seq in ${listOf(seqs)} and not routed and erased = ${Number(erased)}`,
  );
  if (updates.length > 0) await transact(db, updates);
}

/**
 * Clears the body, and the receivers' answers, which may quote it. The message goes back in the outbox, by which the
 * erasure reaches the objects of its targets and of `furtherTargets`.
 */
export async function eraseMessage(db: D1Database, seq: number, furtherTargets: string[]): Promise<void> {
  const its = sql`seq = ${seq} and target in (select t.value from messages m, json_each(m.targets) t where m.seq = ${seq})`;
  await transact(db, [
    sql`
      update messages set erased = 1, routed = 0, body = null, blob = null, targets = ${withTargets(furtherTargets)}
      where seq = ${seq}`,
    sql`update deliveries set first_attempt = json_set(first_attempt, '$.responseBody', null) where ${its}`,
    sql`update attempts set attempt = json_set(attempt, '$.responseBody', null) where ${its}`,
    sql`insert or ignore into stragglers values (${seq})`,
  ]);
}

export async function blobsInUse(db: D1Database, keys: string[]): Promise<string[]> {
  const rows = await sql`select blob from messages where blob in ${listOf(keys)}`.rows<{ blob: string }>(db);
  return rows.map(({ blob }) => blob);
}

/** Every message that is stored from now on has a higher seq. */
export async function newestSeq(db: D1Database): Promise<number> {
  const [row] = await sql`select max(seq) as seq from messages`.rows<{ seq: number | null }>(db);
  return row?.seq ?? 0;
}
