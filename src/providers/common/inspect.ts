import { PROVIDERS } from "../index.ts";
import { type InboundRequest, Incoming } from "../reading/incoming.ts";
import { sha256 } from "../signatures/algorithms.ts";
import { check } from "../signatures/scheme.ts";
import { type Provider, type ProviderInput, schemeOf } from "./provider.ts";
import { OK, type Refusal, refuse, type Verdict, type VerifiedEvent } from "./verdict.ts";
import { secretsOf, type Verifier } from "./verifier.ts";

const LONGEST_TYPE = 255;
const PLAIN_ID = /^[\x21-\x7e]{1,128}$/;
const SENDABLE_HEADER = /^[\t\x20-\x7e]{1,1024}$/;

/** Decides what a request to a source's URL is, and what to answer. Whatever the request holds, it does not throw. */
export function inspect(verifier: Verifier, inbound: InboundRequest, nowMs: number): Verdict {
  const provider = PROVIDERS[verifier.provider];
  const input = { request: new Incoming(inbound), settings: verifier.settings };
  const secrets = secretsOf(verifier);

  const opening = provider.openHandshake?.({ ...input, secret: secrets[0] });
  if (opening) return opening;
  if (inbound.method !== "POST") {
    const allow = provider.handshakeMethod ? `${provider.handshakeMethod}, POST` : "POST";
    return { ...refuse("method_not_allowed", "Events must be sent with POST."), allow };
  }
  if (!provider.secret) return accept(provider, input.request);

  const secret = signer(provider.secret, secrets, input, nowMs);
  if (typeof secret !== "string") return secret;
  return provider.signedHandshake?.({ ...input, secret }) ?? accept(provider, input.request);
}

/** The secret that signed the request, or why none did. */
function signer(
  signing: NonNullable<Provider["secret"]>,
  secrets: string[],
  { request, settings }: ProviderInput,
  nowMs: number,
): string | Refusal {
  const refusals: Refusal[] = [];
  for (const secret of secrets) {
    const scheme = schemeOf(signing, secret, settings, request);
    const refusal = check(scheme, request, { secret, publicUrl: settings.public_url, nowMs });
    if (!refusal) return secret;
    refusals.push(refusal);
  }
  // Only the secret that did sign can find fault with the time.
  return (
    refusals.find(({ cause }) => cause.startsWith("timestamp_")) ??
    refusals[0] ??
    refuse("no_secret", `This source has no secret yet. Set it to the provider's ${signing.label.toLowerCase()}.`)
  );
}

function accept(provider: Provider, request: Incoming): VerifiedEvent {
  const sendable = (name: string) => SENDABLE_HEADER.exec(request.header(name) ?? "")?.[0];
  const headers: Record<string, string> = {};
  // A compressed body cannot be read without its encoding.
  for (const name of ["content-encoding", ...(provider.forward ?? [])]) {
    const value = sendable(name);
    if (value) headers[name] = value;
  }
  return {
    kind: "event",
    type: printable(provider.type(request) ?? "") || "unknown",
    eventId: bounded(provider.id?.(request)),
    contentType: sendable("content-type") ?? null,
    headers,
    reply: provider.reply ?? OK,
  };
}

const printable = (type: string) =>
  type
    .slice(0, LONGEST_TYPE)
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "_")
    .trim();

function bounded(id: string | undefined): string | null {
  if (id === undefined) return null;
  return PLAIN_ID.test(id) ? id : `sha256:${sha256([id]).toString("hex")}`;
}
