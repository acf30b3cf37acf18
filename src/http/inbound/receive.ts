/* What a request to `/in/TOKEN` goes through. */

import type { PlacedSource } from "../../config/sources.queries.ts";
import { type OpenSource, sourceForToken } from "../../config/sources.ts";
import { messageId } from "../../core/message-id.ts";
import type { Context } from "../../dependencies.ts";
import { isOwnRelay, storeInbound } from "../../ingest/relay.ts";
import { noteRequest } from "../../ingest/source-requests.ts";
import { inspect } from "../../providers/common/inspect.ts";
import { type Refusal, refuse, type SenderReply, type VerifiedEvent } from "../../providers/common/verdict.ts";
import { verifierOf } from "../../providers/common/verification.ts";
import { RETRY_AFTER_SECONDS } from "../errors.ts";
import { withInboundBody } from "../request-body.ts";

type Source = OpenSource<PlacedSource>;

const WRONG_URL = refuse("wrong_url", "This URL has been replaced, or is mistyped. Give the sender the current one.");
const LOOP = refuse(
  "relay_loop",
  "This is an event that Hookline relayed. An endpoint of a source must not point at a source.",
);

const respond = ({ status, headers, body }: SenderReply) => new Response(body, { status, headers });

function turnAway(context: Context, source: Source, refusal: Refusal, size?: number): Response {
  const { status, cause, message, allow } = refusal;
  const id = context.ids.next("req");
  const code = `inbound.${cause}`;
  context.log("refused", { request_id: id, route: "/in/:token", status, code, source_id: source.id });
  noteRequest(context, source.id, { id, verdict: "refused", cause, explanation: message, size });
  const headers = { ...(allow && { allow }), ...(status === 503 && { "retry-after": RETRY_AFTER_SECONDS }) };
  return Response.json({ error: { code, message, request_id: id } }, { status, headers });
}

async function keep(context: Context, source: Source, event: VerifiedEvent, body: Uint8Array): Promise<void> {
  const { type, contentType, headers } = event;
  const eventId = event.eventId ?? context.ids.uuid();
  const owners = { accountId: source.accountId, ownerId: source.projectId, sourceId: source.id };
  const stored = await storeInbound(context, source.shard, { ...owners, type, eventId, contentType, headers }, body);
  if (stored === "spooled" || !stored.duplicate) return;
  noteRequest(context, source.id, {
    id: context.ids.next("req"),
    verdict: "duplicate",
    cause: "duplicate",
    explanation: "An event with this id had already arrived, so it was not forwarded again.",
    size: body.length,
    type,
    eventId,
    messageId: messageId(stored),
  });
}

async function answer(context: Context, request: Request, token: string): Promise<Response> {
  // Waiting for room must not make a timestamp too old.
  const now = context.clock.now();
  const { source, isCurrent } = await sourceForToken(context, token);
  if (!isCurrent) return turnAway(context, source, WRONG_URL);

  const { method, url, headers } = request;
  if (await isOwnRelay(context, headers.get("webhook-id"))) return turnAway(context, source, LOOP);
  const outcome = await withInboundBody(context, request, source.id, async (body) => {
    const size = body.length;
    const verdict = inspect(verifierOf(source, now), { method, url, headers, body }, now);
    if (verdict.kind === "refused") return turnAway(context, source, verdict, size);
    if (verdict.kind === "event") await keep(context, source, verdict, body);
    else noteRequest(context, source.id, { id: context.ids.next("req"), verdict: "handshake", size });
    return respond(verdict.reply);
  });
  return outcome instanceof Response ? outcome : turnAway(context, source, outcome);
}

export function receive(context: Context, request: Request, token: string): Promise<Response> {
  const answering = answer(context, request, token);
  // A provider that stops waiting may never send the event again, so storing it goes on.
  context.waitUntil(answering.catch(() => {}));
  return answering;
}
