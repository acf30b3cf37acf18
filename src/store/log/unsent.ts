import type { SeqRange } from "../../core/message-id.ts";
import { listOf, type Sql, sql } from "./db.ts";
import { inRange, mergeStreams, type StreamFilter, streamMatches, unsuccessful } from "./search.ts";

/** One target's deliveries that a recover would start again. */
export interface Unsent {
  status: "held" | "exhausted";
  range: SeqRange;
  /** Leaves out any that reached the status after this time. */
  asOf: number;
}

export interface Holder {
  target: string;
  accountId: string;
  projectId: string;
}

const streamsOf = ({ accountId, projectId }: Holder): StreamFilter => ({
  accountId,
  ownerIds: [projectId, accountId],
  origins: ["api", "inbound", "account"],
});

const selectUnsent = ({ target }: Holder, { status, range, asOf }: Unsent): Sql => sql`
  select d.seq from ${unsuccessful(status)} and +d.target = ${target} and ${inRange(sql`d.seq`, range)}
    and d.updated_at <= ${asOf} and not (select erased from messages where seq = d.seq)`;

/** Oldest first. */
export const findUnsent = (db: D1Database, holder: Holder, unsent: Unsent, limit: number): Promise<number[]> =>
  mergeStreams(db, streamsOf(holder), selectUnsent(holder, unsent), "asc", limit);

export const countUnsent = (db: D1Database, holder: Holder, unsent: Unsent) =>
  sql`
    select total((select count(*) from (${selectUnsent(holder, unsent)}))) as count
    from streams s where ${streamMatches(streamsOf(holder))}`.rows<{ count: number }>(db);

/** Cancels up to `limit` of a deleted endpoint's held deliveries, and gives their seqs. */
export async function cancelHeld(db: D1Database, holder: Holder, now: number, limit: number): Promise<number[]> {
  const range = { from: 0, to: Number.MAX_SAFE_INTEGER };
  const seqs = await findUnsent(db, holder, { status: "held", range, asOf: range.to }, limit);
  if (seqs.length === 0) return seqs;
  await sql`
    update deliveries set status = 'canceled', version = version + 1, updated_at = ${now}
    where target = ${holder.target} and seq in ${listOf(seqs)} and status = 'held'`.rows(db);
  return seqs;
}
