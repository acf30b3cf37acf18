import { sortable } from "./ids.ts";

/*
 * A message's `seq` is its row id in the log, and packs into 53 bits:
 * milliseconds since 2020 (41 bits), a position within the millisecond (7), and its log database (5).
 * The public id adds a random nonce, so it finds its row with no index and still cannot be guessed.
 */
const EPOCH = Date.UTC(2020, 0, 1);
const PER_MILLISECOND = 4096;

/** The most log databases there can be, and so the distance between neighbouring seqs in one of them. */
export const SHARDS = 32;

/** The lowest seq of a moment. */
export const seqAt = (time: number): number =>
  Math.min(Math.max(time - EPOCH, 0) * PER_MILLISECOND, Number.MAX_SAFE_INTEGER);
export const timeOf = (seq: number): number => Math.floor(seq / PER_MILLISECOND) + EPOCH;
export const shardOf = (seq: number): number => seq % SHARDS;

/** Seqs from `from` up to but excluding `to`. */
export interface SeqRange {
  from: number;
  to: number;
}

/** Both ends are included. */
export const seqRange = (since?: number, until?: number): SeqRange => ({
  from: since === undefined ? 0 : seqAt(since),
  to: until === undefined ? Number.MAX_SAFE_INTEGER : seqAt(until + 1),
});

export interface MessageKey {
  seq: number;
  nonce: string;
}

export const NONCE_BYTES = 10;

export const messageId = ({ seq, nonce }: MessageKey): string => `msg_${sortable(seq)}${nonce}`;

export function parseMessageId(id: string): MessageKey | null {
  const [, digits, nonce] = /^msg_([0-9a-z]{11})([0-9a-f]{20})$/.exec(id) ?? [];
  const seq = Number.parseInt(digits ?? "", 36);
  return nonce && Number.isSafeInteger(seq) ? { seq, nonce } : null;
}
