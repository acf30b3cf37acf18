import type { Attempt } from "../core/delivery.ts";
import { causeOfStatus } from "../core/failure-cause.ts";
import { maskValues } from "../core/headers.ts";
import { MASK } from "../core/mask.ts";
import { messageId } from "../core/message-id.ts";
import { retryAfterMs } from "../core/retry.ts";
import { callbackUrlRules } from "../core/settings.ts";
import { createSigner } from "../core/signer.ts";
import { newKey } from "../core/signing-keys.ts";
import type { Secrets, TargetConfig } from "../core/target.ts";
import { basicAuthorization, urlProblem, withoutCredentials } from "../core/url-guard.ts";
import { utf8 } from "../core/utf8.ts";
import { type Job, triggerOf } from "./job.ts";
import type { OutgoingRequest, Reply, World } from "./ports.ts";

export interface Destination {
  target: string;
  config: TargetConfig;
  secrets: Secrets;
  /** The last URL that the guard looked at. Its verdict depends on nothing that can change while the object runs. */
  guarded?: { url: string; problem: string | null };
}

export interface Outcome {
  attempt: Attempt;
  retryAfterMs: number;
  endedAt: number;
}

const SHORTEST_SECRET_WORTH_HIDING = 6;

/** Some receivers echo the request, which would put an endpoint's secret headers in the log. */
function hideSecrets(text: string, values: string[]): string {
  // Also the token alone, from a value such as "Bearer TOKEN".
  const secrets = values
    .flatMap((value) => [value, value.slice(value.lastIndexOf(" ") + 1)])
    .filter((secret) => secret.length >= SHORTEST_SECRET_WORTH_HIDING && text.includes(secret))
    .sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return text;
  // In one pass, since a secret may be found again in the mask.
  return text.replace(new RegExp(secrets.map((secret) => secret.replace(/\W/g, "\\$&")).join("|"), "g"), MASK);
}

function secretHeaders(world: World, { parcel }: Job, { config, secrets }: Destination): Record<string, string> {
  const sealed = parcel.direct?.credentials;
  const credentials = sealed ? world.vault.open<string>(config.accountId, sealed) : secrets.credentials;
  return credentials ? { ...secrets.headers, authorization: basicAuthorization(credentials) } : secrets.headers;
}

function guard({ settings }: World, destination: Destination, url: string): string | null {
  if (destination.guarded?.url !== url) {
    const rules = destination.config.kind === "callback" ? callbackUrlRules(settings.urlRules) : settings.urlRules;
    destination.guarded = { url, problem: urlProblem(withoutCredentials(url), rules) };
  }
  return destination.guarded.problem;
}

/**
 * Signs and sends one request. It sends nothing, and says why, if the body has gone from R2 or if `stillWanted`
 * turns false while a large body is being read. It throws for a fault of ours.
 */
export async function makeAttempt(
  world: World,
  job: Job,
  destination: Destination,
  stillWanted: () => boolean,
): Promise<Outcome | "body missing" | "withdrawn"> {
  const { clock, settings } = world;
  const { target, config, secrets } = destination;
  const { parcel } = job;
  const trigger = triggerOf(job);
  const url = parcel.direct?.url ?? config.url ?? "";
  const hidden = secretHeaders(world, job, destination);
  const keys = parcel.direct?.forged ? [newKey(secrets.keys[0].kind, world.random)] : secrets.keys;
  const signer = createSigner(keys, target, messageId(parcel), clock.now());

  let body: OutgoingRequest["body"] | null;
  if (parcel.blob === null) {
    body = utf8(parcel.body ?? "");
    signer.update(body);
  } else {
    // Read twice, to sign and to send, so that a large body is never in memory, however long its receiver hangs.
    for await (const chunk of (await world.openBlob(parcel.blob)) ?? []) signer.update(chunk);
    body = await world.openBlob(parcel.blob);
    if (body === null) return "body missing";
    if (!stillWanted()) {
      await body.cancel();
      return "withdrawn";
    }
  }

  const overridden = new Set(Object.keys(hidden).map((name) => name.toLowerCase()));
  const shown = {
    ...Object.fromEntries(Object.entries(parcel.headers ?? {}).filter(([name]) => !overridden.has(name.toLowerCase()))),
    ...(parcel.contentType !== null && { "content-type": parcel.contentType }),
    "user-agent": settings.userAgent,
    ...signer.headers(),
  };
  const listener = config.kind === "listener" ? world.listener : undefined;
  const problem = listener ? null : guard(world, destination, url);
  const startedAt = clock.now();
  const reply: Reply = problem
    ? { status: null, error: `Not sent: ${problem}` }
    : await (listener ?? world).send({
        url: withoutCredentials(url),
        headers: { ...hidden, ...shown },
        body,
        timeoutMs: config.policy.timeout_seconds * 1000,
      });
  const endedAt = clock.now();

  return {
    endedAt,
    retryAfterMs: reply.status === 429 || reply.status === 503 ? retryAfterMs(reply.retryAfter, endedAt) : 0,
    attempt: {
      number: job.progress.attemptCount + 1,
      trigger,
      url,
      requestHeaders: { ...shown, ...maskValues(Object.keys(hidden)) },
      statusCode: reply.status,
      error: reply.status === null ? reply.error : causeOfStatus(reply.status),
      responseBody: reply.status === null ? null : hideSecrets(reply.body, Object.values(hidden)),
      durationMs: endedAt - startedAt,
      startedAt,
    },
  };
}
