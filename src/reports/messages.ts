import { type Caller, endpointScope } from "../config/access.ts";
import { endpointIds, findSubscribers } from "../config/endpoints.queries.ts";
import type { OwnedEndpoint } from "../config/endpoints.ts";
import { getProject } from "../config/projects.ts";
import { STATUSES, type Standing, type Status } from "../core/delivery.ts";
import { HooklineError, notFound } from "../core/errors.ts";
import { matches } from "../core/matching.ts";
import type { Origin } from "../core/message.ts";
import { type SeqRange, timeOf } from "../core/message-id.ts";
import type { Context } from "../dependencies.ts";
import { deleteBlobs } from "../log/bodies.ts";
import { countDeliveries, readAttempts, readDeliveries } from "../log/deliveries.ts";
import { eraseMessage, findMessage, type Message, readMessages } from "../log/messages.ts";
import { type MessageFilter, searchDeliveries, searchMessages } from "../log/search.ts";
import { routeNow } from "../routing/router.ts";

/** Relayed messages and account events are the operator's own business. */
const PORTAL_ORIGINS: readonly Origin[] = ["api", "test"];

export interface MessageQuery {
  project?: string;
  origin?: Origin;
  type?: string;
  eventId?: string;
  sourceId?: string;
  status?: Status;
  range: SeqRange;
}

const originsFor = (caller: Caller, origin?: Origin) =>
  caller.portal ? PORTAL_ORIGINS.filter((each) => each === (origin ?? each)) : origin && [origin];

/** The message, with only those of its targets that the caller may see. */
export async function getMessage(context: Context, caller: Caller, id: string, withBody = false): Promise<Message> {
  const message = await findMessage(context.logs, id, { withBody });
  if (message?.accountId !== caller.accountId) throw notFound("message");
  if (!caller.portal) return message;
  const isTheirs = message.ownerId === caller.portal.projectId && PORTAL_ORIGINS.includes(message.origin);
  const targets = isTheirs ? await endpointIds(context.config, endpointScope(caller), message.targets) : [];
  if (targets.length === 0) throw notFound("message");
  return { ...message, targets };
}

/** The newest `limit` of these, newest first. */
async function readNewest(context: Context, seqs: number[], limit: number): Promise<Message[]> {
  const newest = seqs.sort((a, b) => b - a).slice(0, limit);
  const messages = await context.logs.bySeq(newest, Number, (db, some) => readMessages(db, some));
  return messages.sort((a, b) => b.seq - a.seq);
}

export type StatusCounts = Record<Status, number>;

export function countStatuses(counted: { status: Status; count?: number }[]): StatusCounts {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as StatusCounts;
  for (const { status, count = 1 } of counted) counts[status] += count;
  return counts;
}

export async function listMessages(context: Context, caller: Caller, query: MessageQuery, limit: number) {
  const reference = query.project ?? caller.portal?.projectId;
  const project = reference === undefined ? undefined : await getProject(context, caller, reference);
  const targets = caller.portal && (await endpointIds(context.config, endpointScope(caller)));
  const origins = originsFor(caller, query.origin);
  const filter: MessageFilter = {
    ...query,
    accountId: caller.accountId,
    ownerIds: project && [project.id],
    origins,
    targets,
  };
  const seqs = project
    ? await searchMessages(context.logs.get(project.shard), filter, limit)
    : await context.logs.all((db) => searchMessages(db, filter, limit));
  const messages = await readNewest(context, seqs, limit);
  const listed = messages.map(({ seq }) => seq);
  const counts = await context.logs.bySeq(listed, Number, (db, some) => countDeliveries(db, some, targets));
  return messages.map((message) => ({
    message,
    counts: countStatuses(counts.filter(({ seq }) => seq === message.seq)),
  }));
}

/** A delivery that its object has not reported yet. */
const untried = ({ seq, deliverAt }: Message): Standing => ({
  status: "pending",
  version: 0,
  attemptCount: 0,
  nextAttemptAt: deliverAt ?? timeOf(seq),
});

export async function deliveriesOf(context: Context, message: Message) {
  const rows = await readDeliveries(context.logs.holding(message.seq), [message.seq]);
  const logged = new Map(rows.map((row) => [row.target, row]));
  return message.targets.map((target) => ({ target, ...(logged.get(target) ?? untried(message)) }));
}

export async function listDeliveries(
  context: Context,
  caller: Caller,
  { endpoint, project }: OwnedEndpoint,
  query: Pick<MessageQuery, "status" | "range">,
  limit: number,
) {
  const { accountId } = caller;
  const filter: MessageFilter = { ...query, accountId, ownerIds: [project.id, accountId], origins: originsFor(caller) };
  const seqs = await context.logs.all((db) => searchDeliveries(db, endpoint.id, filter, limit));
  const messages = await readNewest(context, seqs, limit);
  const listed = messages.map(({ seq }) => seq);
  const rows = await context.logs.bySeq(listed, Number, (db, some) => readDeliveries(db, some, endpoint.id));
  return messages.map((message) => ({
    message,
    standing: rows.find(({ seq }) => seq === message.seq) ?? untried(message),
  }));
}

export const listAttempts = (context: Context, message: Message, page: { limit: number; before?: string }) =>
  readAttempts(context.logs.holding(message.seq), message.seq, message.targets, page);

/** `message` must have been read with its body. */
export async function openBody(context: Context, message: Message): Promise<string | ReadableStream> {
  const body = message.blob === null ? message.body : (await context.env.BODIES.get(message.blob))?.body;
  if (body == null) throw new HooklineError("resource.not_found", "This message's body has been erased.");
  return body;
}

/** Clears the body from D1, R2 and the objects, and cancels the deliveries that are still open. */
export async function eraseBody(context: Context, message: Message): Promise<void> {
  // A message that is being routed does not name its targets yet, though their objects may hold it already.
  const subscribers = message.routed ? [] : await findSubscribers(context.config, [message.ownerId]);
  const targets = subscribers.filter((endpoint) => matches(endpoint, message)).map(({ id }) => id);
  await eraseMessage(context.logs.holding(message.seq), message.seq, targets);
  await deleteBlobs(context.env.BODIES, [message.blob]);
  await routeNow(context, [message]);
}
