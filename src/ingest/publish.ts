import { Buffer } from "node:buffer";
import { accountWithSecret } from "../config/callback-secret.ts";
import { cachedChecks } from "../config/event-types.ts";
import { cachedProjects } from "../config/projects.ts";
import { DAY } from "../core/clock.ts";
import { wrap } from "../core/envelope.ts";
import { HooklineError, invalid, notFound } from "../core/errors.ts";
import { sha256, uuidFrom } from "../core/ids.ts";
import { redact, type Slice } from "../core/json-text.ts";
import { formatBytes, LIMITS } from "../core/limits.ts";
import { callbackTarget, isOwnEventType } from "../core/message.ts";
import { callbackUrlRules } from "../core/settings.ts";
import { parseTargetUrl } from "../core/url-guard.ts";
import type { Context } from "../dependencies.ts";
import { type Accepted, accept, acceptOne, type Draft } from "./accept.ts";

export interface NewEvent {
  type: string;
  payload: Slice;
  eventId?: string;
}

export interface Publication extends NewEvent {
  /** An id or a uid. */
  project: string;
  deliverAt?: number;
}

export interface Published extends Accepted {
  type: string;
}

/** Gives the payload's text, if it is within the limits. */
export function checkPayload({ text, depth }: Slice, field: string): string {
  if (Buffer.byteLength(text) > LIMITS.payloadBytes) {
    throw new HooklineError("request.too_large", `This is larger than ${formatBytes(LIMITS.payloadBytes)}.`, field);
  }
  if (depth > LIMITS.jsonDepth) throw invalid(field, `JSON may nest at most ${LIMITS.jsonDepth} levels deep.`);
  return text;
}

/**
 * How one request's messages are told from repeats. An Idempotency-Key is stored on the first message alone; the others
 * get event ids derived from it, which the index on event ids then recognises at no further cost.
 */
function identify(context: Context, scope: string, idempotencyKey: string | undefined) {
  const key = idempotencyKey === undefined ? null : sha256(`${scope}\n${idempotencyKey}`).slice(0, 32);
  return {
    eventId: (index: number, given?: string) => given ?? (key ? uuidFrom(`${key}/${index}`) : context.ids.uuid()),
    /** Marks the request's first message. */
    stamp(first: Draft, rest: Draft[] = []): Draft {
      if (!key) return first;
      const content = [
        first.ownerId,
        first.fingerprint,
        ...rest.map((each) => [each.ownerId, each.fingerprint, each.eventId]),
      ];
      return { ...first, requestKey: key, requestPrint: fingerprint("", JSON.stringify(content)) };
    },
  };
}

const fingerprint = (type: string, payload: string) => sha256(`${type}\n${payload}`).slice(0, 24);

/** Publishes to projects: all of the messages, or none if one is invalid. A batch's errors say which one. */
export async function publish(
  context: Context,
  accountId: string,
  publications: Publication[],
  { isBatch, idempotencyKey }: { isBatch: boolean; idempotencyKey?: string },
): Promise<Published[]> {
  const references = publications.map(({ project }) => project);
  const [projects, checks] = await Promise.all([
    cachedProjects(context, accountId, references),
    cachedChecks(
      context,
      accountId,
      publications.map(({ type }) => type),
    ),
  ]);
  const path = isBatch ? "batch" : projects.get(references[0] ?? "")?.id;
  const identity = identify(context, `${accountId}/${path}`, idempotencyKey);
  const time = context.clock.now();

  const drafts = publications.map(({ type, deliverAt, ...publication }, index): Draft => {
    const at = isBatch ? `messages.${index}.` : "";
    const project = projects.get(publication.project);
    if (!project) throw notFound("project", `${at}project`);
    if (deliverAt !== undefined && deliverAt > time + LIMITS.deliverAheadMs) {
      throw invalid(`${at}deliver_at`, `This is more than ${LIMITS.deliverAheadMs / DAY} days ahead.`);
    }
    const given = checkPayload(publication.payload, `${at}payload`);
    checks.get(type)?.(given, `${at}payload`);
    const payload = redact(given, project.redact);
    const eventId = identity.eventId(index, publication.eventId);
    return {
      shard: project.shard,
      inBatch: isBatch,
      accountId,
      ownerId: project.id,
      origin: "api",
      type,
      eventId,
      fingerprint: fingerprint(type, payload),
      deliverAt: deliverAt !== undefined && deliverAt > time ? deliverAt : null,
      body: wrap(project.envelope, { eventId, type, time, payload }),
    };
  });
  const [first, ...rest] = drafts;
  const accepted = first ? await accept(context, [identity.stamp(first, rest), ...rest]) : [];
  return accepted.map((each, index) => ({ ...each, type: drafts[index]?.type ?? "" }));
}

/** Goes to the endpoints, in any of the account's projects, that list the type in `account_events`. */
export async function publishAccountEvent(
  context: Context,
  accountId: string,
  event: NewEvent,
  idempotencyKey?: string,
) {
  const { type } = event;
  if (isOwnEventType(type)) throw invalid("type", "Only Hookline itself publishes this type.");
  const payload = checkPayload(event.payload, "payload");
  (await cachedChecks(context, accountId, [type])).get(type)?.(payload, "payload");
  const identity = identify(context, `${accountId}/events`, idempotencyKey);
  const eventId = identity.eventId(0, event.eventId);
  const body = wrap("event", { eventId, type, time: context.clock.now(), payload });
  const draft = {
    ...accountWide(accountId),
    origin: "account",
    type,
    eventId,
    fingerprint: fingerprint(type, payload),
    body,
  } as const;
  return { ...(await acceptOne(context, identity.stamp(draft))), type };
}

const accountWide = (accountId: string) => ({ shard: 0, accountId, ownerId: accountId });

export const checkCallbackUrl = (context: Context, url: string) =>
  parseTargetUrl(url, callbackUrlRules(context.settings.urlRules), "webhook_url");

/** Sends the caller's own JSON to a one-off URL. */
export async function publishCallback(
  context: Context,
  accountId: string,
  to: string,
  json: Slice,
  idempotencyKey?: string,
) {
  const { url, credentials } = checkCallbackUrl(context, to);
  const body = checkPayload(json, "body");
  const { version } = await accountWithSecret(context, accountId);
  const identity = identify(context, `${accountId}/callbacks`, idempotencyKey);
  const draft: Draft = {
    ...accountWide(accountId),
    origin: "callback",
    type: "callback",
    eventId: identity.eventId(0),
    fingerprint: fingerprint(url, body),
    body,
    direct: {
      target: callbackTarget(accountId, new URL(url).host),
      version,
      url,
      credentials: credentials === null ? undefined : context.vault.seal(accountId, credentials),
    },
  };
  return acceptOne(context, identity.stamp(draft));
}
