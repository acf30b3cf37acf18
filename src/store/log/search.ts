import type { Status } from "../../core/delivery.ts";
import type { Origin } from "../../core/message.ts";
import type { SeqRange } from "../../core/message-id.ts";
import { andAmong, andEquals, listOf, type Sql, sql } from "./db.ts";

export interface StreamFilter {
  accountId: string;
  ownerIds?: string[];
  origins?: readonly Origin[];
  sourceId?: string;
  type?: string;
}

export interface MessageFilter extends StreamFilter {
  range: SeqRange;
  eventId?: string;
  /** Has a delivery with this status. */
  status?: Status;
  /** Has a delivery to one of these targets; `status` then speaks of those alone. */
  targets?: string[];
}

/** The condition on the stream `s`. The `+` keeps SQLite on the owner's index when both would do. */
export const streamMatches = ({ accountId, ownerIds, origins, sourceId, type }: StreamFilter): Sql => sql`
  ${ownerIds ? sql`+s.account_id` : sql`s.account_id`} = ${accountId} and not s.deleted
  ${andAmong("s.owner_id", ownerIds)} ${andAmong("s.origin", origins)}
  ${andEquals("s.source_id", sourceId)} ${andEquals("s.type", type)}`;

/** The deliveries `d` of the stream `s` that have a status other than succeeded, through their partial index. */
export const unsuccessful = (status: Exclude<Status, "succeeded">): Sql => sql`
  deliveries d indexed by deliveries_unsuccessful
  where d.stream = s.id and d.status != 'succeeded' and d.status = ${status}`;

export const inRange = (seq: Sql, { from, to }: SeqRange): Sql => sql`${seq} >= ${from} and ${seq} < ${to}`;

/**
 * The first `limit` seqs over all matching streams, where `perStream` selects those of the stream `s`.
 * It reads the head of each stream, and more only from the `limit` best, so the log's size does not matter.
 */
export async function mergeStreams(
  db: D1Database,
  filter: StreamFilter,
  perStream: Sql,
  direction: "asc" | "desc",
  limit: number,
): Promise<number[]> {
  const order = direction === "asc" ? sql`asc` : sql`desc`;
  const rows = await sql`
    with heads as materialized (
      select s.id, (${perStream} order by 1 ${order} limit 1) as head from streams s where ${streamMatches(filter)}),
    best as materialized (select id from heads where head is not null order by head ${order} limit ${limit})
    select found.seq from best s cross join messages found on found.seq in (${perStream} order by 1 ${order} limit ${limit})
    order by 1 ${order} limit ${limit}`.rows<{ seq: number }>(db);
  return rows.map(({ seq }) => seq);
}

function hasDelivery({ status, targets }: MessageFilter): Sql | undefined {
  if (!status && !targets) return undefined;
  const hasStatus = sql`
    and coalesce((select status from deliveries where target = t.value and seq = m.seq), 'pending') = ${status}`;
  return sql`and exists (select 1 from json_each(m.targets) t where true ${andAmong("t.value", targets)} ${status && hasStatus})`;
}

/** The seqs of matching messages, newest first. */
export async function searchMessages(db: D1Database, filter: MessageFilter, limit: number): Promise<number[]> {
  const { eventId, status, targets, range } = filter;
  const matching = sql`${inRange(sql`m.seq`, range)} ${hasDelivery(filter)}`;
  if (eventId !== undefined) {
    const rows = await sql`
      select m.seq from messages m indexed by messages_by_event cross join streams s on s.id = m.stream
      where m.event_id = ${eventId} and ${streamMatches(filter)} and ${matching}
      order by m.seq desc limit ${limit}`.rows<{ seq: number }>(db);
    return rows.map(({ seq }) => seq);
  }
  const perStream =
    status && status !== "succeeded"
      ? sql`select distinct d.seq from ${unsuccessful(status)} and ${inRange(sql`d.seq`, range)}
          ${targets && sql`and +d.target in ${listOf(targets)}`}`
      : sql`select m.seq from messages m indexed by messages_by_stream where m.stream = s.id and ${matching}`;
  return mergeStreams(db, filter, perStream, "desc", limit);
}

/** The seqs of the matching messages that one target has logged, newest first. */
export async function searchDeliveries(db: D1Database, target: string, filter: MessageFilter, limit: number) {
  const { status, range } = filter;
  if (status && status !== "succeeded") return searchMessages(db, { ...filter, targets: [target] }, limit);
  const rows = await sql`
    select d.seq from deliveries d cross join streams s on s.id = d.stream
    where d.target = ${target} and ${inRange(sql`d.seq`, range)} ${andEquals("d.status", status)} and ${streamMatches(filter)}
    order by d.seq desc limit ${limit}`.rows<{ seq: number }>(db);
  return rows.map(({ seq }) => seq);
}
