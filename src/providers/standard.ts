import { Buffer } from "node:buffer";
import type { Provider } from "./common/provider.ts";
import { handshake, OK } from "./common/verdict.ts";
import { none } from "./none.ts";
import type { Incoming } from "./reading/incoming.ts";
import { ed25519, mac, sha256 } from "./signatures/algorithms.ts";
import { contentOf, type Scheme } from "./signatures/scheme.ts";
import { standardKeys, standardScheme } from "./signatures/shared-schemes.ts";
import { inHeader } from "./signatures/slots.ts";

const PUBLIC_KEY = "whpk_";

const familyOf = (request?: Incoming) =>
  request?.header("svix-signature") && !request.header("webhook-signature") ? "svix" : "webhook";

/** `v2a` signs a hash of the usual content, with the endpoint's id before it. */
function asymmetric(family: "webhook" | "svix", endpointId = ""): Scheme {
  const usual = standardScheme(family);
  return {
    ...usual,
    algorithm: ed25519("base64", PUBLIC_KEY),
    signature: inHeader(`${family}-signature`, "v2a,", " "),
    content({ request, timestamp, url }) {
      const parts = contentOf(usual, request, timestamp, url);
      return "cause" in parts ? parts : [sha256([`${endpointId}.`, ...parts])];
    },
  };
}

/** Anyone may ask for this, which is safe because it is made with a derived key that signs no event. */
function challengeResponse(challenge: string, secret: string, endpointId = ""): string {
  const respond = (key: string | Buffer) => mac(mac(key, ["wev-v1"]), [challenge]).toString("base64");
  if (!secret.startsWith(PUBLIC_KEY)) return `v1,${respond(standardKeys(secret)[0])}`;
  const publicKey = Buffer.from(secret.slice(PUBLIC_KEY.length), "base64");
  return `v2a,${respond(Buffer.concat([publicKey, Buffer.from(`.${endpointId}`)]))}`;
}

export const standard: Provider = {
  label: "Standard Webhooks (Svix, Clerk, Resend, OpenAI)",
  secret: {
    label: "Signing secret or public key",
    scheme: (secret, { endpoint_id }, request) =>
      secret.startsWith(PUBLIC_KEY) ? asymmetric(familyOf(request), endpoint_id) : standardScheme(familyOf(request)),
    problem(secret, { endpoint_id }) {
      if (/^([sp]k_(live|test)_|sk-(proj|svcacct)-|re_\w{8}_)/.test(secret))
        return "This is an API key. The signing secret starts with whsec_.";
      if (secret.startsWith("whsk_")) return "This is a private key. Use the public one, which starts with whpk_.";
      return secret.startsWith(PUBLIC_KEY) && !endpoint_id
        ? "A whpk_ public key needs endpoint_id beside it."
        : undefined;
    },
  },
  settings: [
    {
      name: "endpoint_id",
      label: "Endpoint id",
      help: "Only with a whpk_ public key: the id that the sender gave this endpoint.",
      problem: (id) => (id.includes(".") ? "An endpoint id has no dot." : undefined),
    },
  ],
  steps: [
    "Add the source's URL as an endpoint at the sender.",
    "Set the endpoint's signing secret (whsec_…) as the source's secret.",
  ],
  notes: ["The deprecated v1a is not accepted."],
  openHandshake({ request, secret, settings }) {
    const challenge = request.header("webhook-challenge");
    if (!challenge || !secret || request.method !== "POST") return undefined;
    return handshake({
      ...OK,
      headers: { "webhook-challenge-response": challengeResponse(challenge, secret, settings.endpoint_id) },
    });
  },
  type: (request) => request.typeAt("type") ?? request.typeAt("event_type") ?? none.type(request),
  hasFreeTypes: true,
  id: (request) => request.header(`${familyOf(request)}-id`),
  sampleType: "user.created",
  sample: ({ type, id, nowMs }) => ({
    headers: { "webhook-id": `msg_${id}` },
    json: { type, timestamp: new Date(nowMs), data: {} },
  }),
};
