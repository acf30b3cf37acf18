import { type OwnedEndpoint, secretsOf } from "../config/endpoints.ts";
import { findEventType } from "../config/event-types.ts";
import type { Attempt } from "../core/delivery.ts";
import { wrap } from "../core/envelope.ts";
import { HooklineError } from "../core/errors.ts";
import { redact, type Slice } from "../core/json-text.ts";
import { messageId } from "../core/message-id.ts";
import type { Context } from "../dependencies.ts";
import { acceptOne } from "../ingest/accept.ts";
import { checkPayload } from "../ingest/publish.ts";
import { markRouted, readUnrouted, toParcel } from "../log/messages.ts";

const DEFAULT_TYPE = "hookline.test";
const DEFAULT_PAYLOAD = '{"message":"This is a test webhook."}';

export interface TestRequest {
  type?: string;
  payload?: Slice;
  checkSignature?: boolean;
}

async function sendOne(
  context: Context,
  { endpoint, project }: OwnedEndpoint,
  type: string,
  payload: string,
  forged: boolean,
) {
  const { id: target, version, accountId } = endpoint;
  const eventId = context.ids.uuid();
  const body = wrap(project.envelope, { eventId, type, time: context.clock.now(), payload });
  const draft = { shard: project.shard, accountId, ownerId: project.id, origin: "test", type, eventId, body } as const;
  const key = await acceptOne(context, { ...draft, direct: { target, version, forged } });

  const db = context.logs.holding(key.seq);
  const [parcel] = (await readUnrouted(db, [key.seq])).map(toParcel);
  const attempt: Attempt | null | undefined =
    parcel && (await context.callObject(target, (object, call) => object.test(call, version, parcel)));
  await markRouted(db, [{ seqs: [key.seq], targets: [target], erased: false }]);
  if (!attempt) throw new HooklineError("service.unavailable", "The test request could not be sent. Try again.");
  return { messageId: messageId(key), attempt };
}

/**
 * Sends a real, signed request and waits for its outcome. With `checkSignature`, a success is followed by a wrongly
 * signed message, under its own id so that a receiver's check for repeats cannot answer for its verification.
 */
export async function sendTest(context: Context, owned: OwnedEndpoint, request: TestRequest) {
  // A wrong encryption key is worth its own error, before anything is stored.
  secretsOf(context, owned.endpoint);
  const type = request.type ?? DEFAULT_TYPE;
  const given = request.payload
    ? checkPayload(request.payload, "payload")
    : ((await findEventType(context, owned.endpoint.accountId, type))?.example ?? DEFAULT_PAYLOAD);
  const payload = redact(given, owned.project.redact);

  const genuine = await sendOne(context, owned, type, payload, false);
  const check = request.checkSignature && genuine.attempt.error === null;
  return { genuine, forged: check ? await sendOne(context, owned, type, payload, true) : null };
}
