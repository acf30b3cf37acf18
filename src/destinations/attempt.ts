import { MINUTE, SECOND, withDeadline } from "../core/clock.ts";
import type { Attempt, Reason } from "../core/delivery.ts";
import { maskValues } from "../core/headers.ts";
import { CUSTOMER_ORIGINS, type OutgoingMessage } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import { newKey } from "../core/signing-keys.ts";
import type { TargetConfig } from "../core/target.ts";
import { basicAuthorization, withoutCredentials } from "../core/url-guard.ts";
import { utf8 } from "../core/utf8.ts";
import type { Needs } from "../dependencies.ts";
import { BodyStream } from "./body-stream.ts";
import type { Answer, DecryptedTarget } from "./destination.ts";
import { secretHider } from "./hide-secrets.ts";
import { createSigner, type Signer } from "./signer.ts";

type Deps = Needs<"clock" | "fault" | "random" | "settings" | "vault">;

const READ_MS = MINUTE;

export interface Sending extends Pick<Attempt, "number" | "trigger"> {
  message: OutgoingMessage;
  /** For a message that does not carry its body. Null if the body is gone. */
  openBody(): Promise<AsyncIterable<Uint8Array> | null>;
  /** Asked again once the body has been read. */
  isWanted(): boolean;
}

/** An attempt; or that none was made, because it is no longer wanted or for a reason that the log should show. */
export type Outcome =
  | (Pick<Answer, "kind" | "retryAfterMs"> & { attempt: Attempt })
  | { kind: "withdrawn" }
  | { kind: "not sent"; reason: Reason; notBefore?: number };

/** Reads the body twice, to sign and to send, so that a large one is never in memory. Null if it is gone. */
async function signStored({ message, openBody }: Sending, signer: Signer) {
  const parts = await openBody();
  if (!parts) return null;
  let size = 0;
  for await (const part of parts) {
    signer.update(part);
    size += part.length;
  }
  if (size !== message.size) throw new Error(`The stored body has ${size} bytes of ${message.size}.`);
  return openBody();
}

function mayGoTo({ restrictedTo }: TargetConfig, { origin, type, sourceId = "" }: OutgoingMessage): boolean {
  if (!restrictedTo || CUSTOMER_ORIGINS.includes(origin)) return true;
  return origin === "inbound" ? restrictedTo.sources.includes(sourceId) : restrictedTo.accountEvents.includes(type);
}

/** Kept for a target; or for a callback, which has a URL of its own, for the message. */
const hiders = new WeakMap<DecryptedTarget | OutgoingMessage, ReturnType<typeof secretHider>>();

/** Signs one message and gives it to the target's destination. A fault of ours is logged, and is an outcome too. */
export const makeAttempt = (deps: Deps, target: DecryptedTarget, sending: Sending): Promise<Outcome> =>
  signAndSend(deps, target, sending).catch((error: unknown) => {
    deps.fault("attempt", error, { target: target.id, message_id: messageId(sending.message) });
    return { kind: "not sent", reason: "fault" };
  });

async function signAndSend(deps: Deps, target: DecryptedTarget, sending: Sending): Promise<Outcome> {
  const { clock } = deps;
  const { config, secrets } = target;
  const { message, number, trigger } = sending;
  const { direct } = message;
  if (!mayGoTo(config, message)) return { kind: "not sent", reason: "customer url" };
  const url = direct?.url ?? config.url ?? "";
  const credentials = direct?.credentials
    ? deps.vault.open<string>(config.accountId, direct.credentials)
    : secrets.credentials;
  const hidden = credentials ? { ...secrets.headers, authorization: basicAuthorization(credentials) } : secrets.headers;
  const keys = direct?.forged ? [newKey(secrets.keys[0].kind, deps.random)] : secrets.keys;
  const signer = createSigner(keys, target.id, messageId(message), clock.now());

  let body: Uint8Array | ReadableStream<Uint8Array>;
  let stream: BodyStream | undefined;
  if (message.body !== null) {
    body = utf8(message.body);
    signer.update(body);
  } else {
    const parts = await withDeadline(clock, READ_MS, "The store of bodies", signStored(sending, signer));
    stream = parts ? new BodyStream(parts, message.size) : undefined;
    if (!sending.isWanted()) {
      stream?.stop();
      return { kind: "withdrawn" };
    }
    if (!stream) return { kind: "not sent", reason: "body missing" };
    body = stream.readable;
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
  const signed = { url: withoutCredentials(url), headers: { ...hidden, ...shown }, body, timeoutMs };
  const answer = await target.destination.send(signed).catch((error: unknown) => {
    stream?.stop();
    throw error;
  });
  if (stream && answer?.kind !== "ok") {
    const { failure, isReading } = stream;
    stream.stop();
    if (failure || (isReading && answer?.statusCode === null))
      throw failure ?? new Error("The store of bodies stalled.");
  }
  if (!answer) return { kind: "withdrawn" };

  const { kind, retryAfterMs, statusCode, error } = answer;
  let { responseBody } = answer;
  if (responseBody) {
    const key = direct?.url ? message : target;
    const hide = hiders.get(key) ?? secretHider(url, { ...secrets, credentials });
    hiders.set(key, hide);
    responseBody = hide(responseBody);
  }
  const requestHeaders = { ...shown, ...maskValues(Object.keys(hidden)) };
  const durationMs = clock.now() - startedAt;
  const attempt = { number, trigger, url, requestHeaders, statusCode, error, responseBody, durationMs, startedAt };
  return { kind, retryAfterMs, attempt };
}
