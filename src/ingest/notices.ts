import { toRfc3339OrNull } from "../core/clock.ts";
import { mapLimited } from "../core/collections.ts";
import type { Notice } from "../core/delivery.ts";
import { withoutQuery } from "../core/email-text.ts";
import { wrap } from "../core/envelope.ts";
import { uuidFrom } from "../core/ids.ts";
import { endpointIdOf } from "../core/message.ts";
import type { Context } from "../dependencies.ts";
import { insertMessages } from "../log/intake.ts";
import { enqueue } from "../routing/router.ts";
import { queueEmail } from "../upkeep/emails.queries.ts";
import { type Draft, prepare } from "./accept.ts";

function payloadOf(notice: Notice) {
  const about = {
    endpoint_id: endpointIdOf(notice.target),
    project_id: notice.projectId,
    url: withoutQuery(notice.url),
  };
  if (notice.type === "delivery.exhausted") {
    return { ...about, message_id: notice.messageId, attempt_count: notice.attemptCount, last_error: notice.lastError };
  }
  const { streak, failingSince, disabled } = notice.health;
  return {
    ...about,
    failure_streak: streak,
    failing_since: toRfc3339OrNull(failingSince),
    disabled_reason: disabled?.reason ?? null,
    last_error: notice.lastError,
  };
}

function toDraft(notice: Notice): Draft {
  const { accountId, type, at: time } = notice;
  const eventId = uuidFrom(notice.id);
  const body = wrap("event", { eventId, type, time, payload: JSON.stringify(payloadOf(notice)) });
  return { shard: 0, accountId, ownerId: accountId, origin: "account", type, eventId, body };
}

/**
 * Turns an object's notices into emails and account events, once each however often it is called.
 * It makes one call at a time and shares no write, as it runs on the object's one connection to D1.
 */
export async function publishNotices(context: Context, notices: Notice[]): Promise<void> {
  for (const notice of notices) {
    if (notice.type !== "endpoint.failing" && notice.type !== "endpoint.disabled") continue;
    await queueEmail(context.config, {
      id: notice.id,
      subject: notice.target,
      letter: { notice },
      createdAt: notice.at,
    });
  }
  const events = notices.filter((notice) => !notice.echo);
  const messages = await mapLimited(events, (notice) => prepare(context, toDraft(notice)), 1);
  const ownerId = messages[0]?.ownerId;
  if (ownerId === undefined) return;
  const stored = await insertMessages(context.logs.get(0), 0, messages, context.clock.now(), false);
  const unrouted = stored.map(({ seq }) => ({ seq, ownerId }));
  await enqueue(context, unrouted).catch((error: unknown) => context.fault("enqueue", error));
}
