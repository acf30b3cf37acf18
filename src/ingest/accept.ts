import { Buffer, isUtf8 } from "node:buffer";
import { groupBy, mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import { LIMITS, MIB } from "../core/limits.ts";
import { type MessageKey, messageId, NONCE_BYTES } from "../core/message-id.ts";
import type { Context } from "../dependencies.ts";
import { blobKey, deleteBlobs } from "../log/bodies.ts";
import {
  addRequestKey,
  type Claim,
  type Claimant,
  findClaimants,
  insertMessages,
  type NewMessage,
} from "../log/intake.ts";
import { GroupCommit } from "../platform/group-commit.ts";
import { enqueue } from "../routing/router.ts";

type Required = "accountId" | "ownerId" | "origin" | "type" | "eventId";

/** A message on its way in. `scope` defaults to the owner; without a `fingerprint` a repeat is never a conflict. */
export interface Draft extends Pick<NewMessage, Required>, Partial<Omit<NewMessage, Required | "body">> {
  shard: number;
  /** It came through the batch route, even if alone. */
  inBatch?: boolean;
  body: string | Uint8Array;
}

export interface Accepted extends MessageKey {
  eventId: string;
  duplicate: boolean;
}

export type Prepared = NewMessage & Pick<Draft, "shard" | "inBatch">;

/** D1 carries text well and bytes badly, so a small body stays inline only if it survives as text. */
function asInlineText(body: string | Uint8Array, size: number): string | null {
  if (size > LIMITS.inlineBodyBytes) return null;
  if (typeof body === "string") return body;
  return isUtf8(body) && !body.includes(0) ? Buffer.from(body.buffer, body.byteOffset, size).toString() : null;
}

/** Gives the draft its nonce, and puts a large body in R2. */
export async function prepare(context: Context, draft: Draft): Promise<Prepared> {
  const nonce = context.random.hex(NONCE_BYTES);
  const size = Buffer.byteLength(draft.body);
  const body = asInlineText(draft.body, size);
  const blob = body === null ? blobKey(context.clock.now(), nonce) : null;
  if (blob) await context.env.BODIES.put(blob, draft.body);
  return {
    scope: draft.ownerId,
    sourceId: "",
    fingerprint: null,
    requestKey: null,
    requestPrint: null,
    deliverAt: null,
    contentType: "application/json",
    headers: null,
    direct: null,
    ...draft,
    nonce,
    size,
    body,
    blob,
  };
}

/** Gives the seqs of the messages that were new, by nonce. */
async function write(context: Context, shard: number, messages: Prepared[], allOrNone: boolean) {
  const keys = await insertMessages(context.logs.get(shard), shard, messages, context.clock.now(), allOrNone);
  const seqs = new Map(keys.map(({ nonce, seq }) => [nonce, seq]));
  // A test send is handed to its object by the request that waits for it.
  const routable = messages.flatMap(({ nonce, ownerId, origin }) => {
    const seq = seqs.get(nonce);
    return seq === undefined || origin === "test" ? [] : [{ seq, ownerId }];
  });
  context.inBackground("enqueue", enqueue(context, routable));
  return seqs;
}

type Group = GroupCommit<Prepared, Map<string, number>>;
const groups = new WeakMap<Context, Group[]>();
const shareOfWrite = (message: Prepared) => Math.max(1 / 200, (message.body?.length ?? 0) / MIB);

function groupFor(context: Context, shard: number): Group {
  const byShard = groups.get(context) ?? [];
  groups.set(context, byShard);
  byShard[shard] ??= new GroupCommit(context.clock, (all) => write(context, shard, all, false), shareOfWrite);
  return byShard[shard];
}

/** Single messages share a write with their neighbours; a batch is a transaction of its own. */
async function store(context: Context, shard: number, messages: Prepared[]): Promise<Map<string, number>> {
  const [only] = messages;
  const isBatch = !only || messages.length > 1;
  const first = isBatch ? write(context, shard, messages, true) : groupFor(context, shard).submit(only);
  context.waitUntil(first.catch(() => {}));
  // Once more, and alone: the write may have failed for a passing reason, or because of a neighbour.
  return first.catch(() => write(context, shard, messages, isBatch));
}

const sameEvent = (a: Claim, b: Claim) => a.eventId === b.eventId && a.scope === b.scope;
const sameRequest = (a: Claim, b: Claim) => a.requestKey !== null && a.requestKey === b.requestKey;

function conflictWith(message: Claim, others: Claim[], field: string): HooklineError | undefined {
  if (others.some((other) => sameRequest(message, other) && other.requestPrint !== message.requestPrint)) {
    return new HooklineError("message.conflict", "This key was used for a different request.", "Idempotency-Key");
  }
  const differs = (other: Claim) => other.fingerprint !== null && other.fingerprint !== message.fingerprint;
  if (message.fingerprint !== null && others.some((other) => sameEvent(message, other) && differs(other))) {
    return new HooklineError("message.conflict", "This id was used with another type or payload.", field);
  }
  return undefined;
}

/** Without `others`, each message is compared with those before it. */
function refuseConflicts(messages: Prepared[], others?: Claim[]): void {
  for (const [index, message] of messages.entries()) {
    const field = message.inBatch ? `messages.${index}.event_id` : "event_id";
    const conflict = conflictWith(message, others ?? messages.slice(0, index), field);
    if (conflict) throw conflict;
  }
}

/** The stored messages that kept these out. The bodies that were put in R2 for nothing are deleted. */
async function findFirsts(context: Context, missing: Prepared[]): Promise<Claimant[]> {
  const byShard = groupBy(missing, (message) => message.shard);
  const stored = (await mapLimited(byShard, ([shard, some]) => findClaimants(context.logs.get(shard), some))).flat();
  const unused = missing.filter(({ nonce }) => !stored.some((other) => other.nonce === nonce)).map(({ blob }) => blob);
  context.inBackground("tidy", deleteBlobs(context.env.BODIES, unused));
  return stored;
}

async function storeAll(context: Context, messages: Prepared[]): Promise<Accepted[]> {
  const byShard = groupBy(messages, (message) => message.shard);
  const claimants = (of: Claim[]): Promise<Claimant[]> => context.logs.all((db) => findClaimants(db, of));
  // No transaction spans two databases, so where the log has several a batch looks for conflicts first.
  if (context.logs.byShard.size > 1 && messages.some(({ inBatch }) => inBatch)) {
    refuseConflicts(messages, await claimants(messages));
  }

  const written = await mapLimited(byShard, ([shard, ofShard]) => store(context, shard, ofShard));
  const seqOf = ({ nonce }: Prepared) => written.find((seqs) => seqs.has(nonce))?.get(nonce);
  const missing = messages.filter((message) => seqOf(message) === undefined);
  const stored = missing.length > 0 ? await findFirsts(context, missing) : [];
  if (missing.length > 0) refuseConflicts(messages, stored);

  // Found under its own nonce: a write committed and then threw, so nothing has been queued for it.
  const unqueued: { seq: number; ownerId: string }[] = [];
  const accepted = messages.map((message): Accepted => {
    const { nonce, eventId, ownerId } = message;
    const seq = seqOf(message);
    if (seq !== undefined) return { seq, nonce, eventId, duplicate: false };
    const first =
      stored.find((other) => sameRequest(message, other)) ?? stored.find((other) => sameEvent(message, other));
    if (!first) throw new Error("A message was neither stored nor found to be a repeat.");
    if (first.nonce === nonce && message.origin !== "test") unqueued.push({ seq: first.seq, ownerId });
    return { seq: first.seq, nonce: first.nonce, eventId: first.eventId, duplicate: first.nonce !== nonce };
  });
  if (unqueued.length > 0) context.inBackground("enqueue", enqueue(context, unqueued));
  const [[keyed], [answer]] = [messages, accepted];
  if (keyed?.requestKey && answer?.duplicate && !stored.some((other) => sameRequest(keyed, other))) {
    await addRequestKey(context.logs.holding(answer.seq), answer.seq, keyed);
  }
  return accepted;
}

/** Stores the messages and queues them for routing. When it returns, every one is in D1. */
export async function acceptPrepared(context: Context, messages: Prepared[]): Promise<Accepted[]> {
  if (messages.length > 1) refuseConflicts(messages);
  const accepted = await storeAll(context, messages);
  for (const [index, each] of accepted.entries()) {
    const { origin, ownerId, size } = messages[index] as Prepared;
    context.log("accepted", {
      message_id: messageId(each),
      owner_id: ownerId,
      origin,
      size,
      duplicate: each.duplicate,
    });
  }
  return accepted;
}

/** Prepares and stores, and tells the caller to send again if storage fails. */
export async function accept(context: Context, drafts: Draft[]): Promise<Accepted[]> {
  try {
    return await acceptPrepared(context, await mapLimited(drafts, (draft) => prepare(context, draft)));
  } catch (error) {
    if (error instanceof HooklineError) throw error;
    context.fault("accept", error);
    throw new HooklineError(
      "service.unavailable",
      "Storage is not answering, so the message may not be stored. Send it again.",
    );
  }
}

export const acceptOne = async (context: Context, draft: Draft): Promise<Accepted> =>
  (await accept(context, [draft]))[0] as Accepted;
