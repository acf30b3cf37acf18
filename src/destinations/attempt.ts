import { SECOND } from "../core/clock.ts";
import type { Attempt } from "../core/delivery.ts";
import { maskValues } from "../core/headers.ts";
import { MASK } from "../core/mask.ts";
import type { OutgoingMessage } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import { newKey } from "../core/signing-keys.ts";
import { basicAuthorization, withoutCredentials } from "../core/url-guard.ts";
import { utf8 } from "../core/utf8.ts";
import type { Needs } from "../dependencies.ts";
import type { OpenTarget, SignedMessage } from "./destination.ts";
import { createSigner } from "./signer.ts";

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

function secretHeaders(
  deps: Needs<"vault">,
  { direct }: OutgoingMessage,
  { config, secrets }: OpenTarget,
): Record<string, string> {
  const credentials = direct?.credentials
    ? deps.vault.open<string>(config.accountId, direct.credentials)
    : secrets.credentials;
  return credentials ? { ...secrets.headers, authorization: basicAuthorization(credentials) } : secrets.headers;
}

/**
 * Signs one message and gives it to the target's destination. It sends nothing, and says why, if the log has lost the
 * body or if `isWanted` turns false while a large body is being read. It throws for a fault of ours.
 */
export async function makeAttempt(
  deps: Needs<"clock" | "log" | "random" | "settings" | "vault">,
  target: OpenTarget,
  message: OutgoingMessage,
  position: Pick<Attempt, "number" | "trigger">,
  isWanted: () => boolean,
) {
  const { clock, log } = deps;
  const { config, secrets } = target;
  const url = message.direct?.url ?? config.url ?? "";
  const hidden = secretHeaders(deps, message, target);
  const keys = message.direct?.forged ? [newKey(secrets.keys[0].kind, deps.random)] : secrets.keys;
  const signer = createSigner(keys, target.id, messageId(message), clock.now());

  let body: SignedMessage["body"] | null;
  if (message.body !== null) {
    body = utf8(message.body);
    signer.update(body);
  } else {
    // Read twice, to sign and to send, so that a large body is never in memory, however long its receiver hangs.
    for await (const chunk of (await log.openBody(message)) ?? []) signer.update(chunk);
    body = await log.openBody(message);
    if (body === null) return { kind: "body missing" } as const;
    if (!isWanted()) return body.cancel().then(() => ({ kind: "withdrawn" }) as const);
  }

  const overridden = new Set(Object.keys(hidden).map((name) => name.toLowerCase()));
  const shown = {
    ...Object.fromEntries(
      Object.entries(message.headers ?? {}).filter(([name]) => !overridden.has(name.toLowerCase())),
    ),
    ...(message.contentType !== null && { "content-type": message.contentType }),
    "user-agent": deps.settings.userAgent,
    ...signer.headers(),
  };
  const timeoutMs = config.policy.timeout_seconds * SECOND;
  const startedAt = clock.now();
  const answer = await target.destination.send({
    url: withoutCredentials(url),
    headers: { ...hidden, ...shown },
    body,
    timeoutMs,
  });
  if (!answer) return { kind: "withdrawn" } as const;

  const { kind, retryAfterMs, statusCode, error } = answer;
  const requestHeaders = { ...shown, ...maskValues(Object.keys(hidden)) };
  const responseBody = answer.responseBody && hideSecrets(answer.responseBody, Object.values(hidden));
  const durationMs = clock.now() - startedAt;
  const attempt: Attempt = { ...position, url, requestHeaders, statusCode, error, responseBody, durationMs, startedAt };
  return { kind, retryAfterMs, attempt };
}
