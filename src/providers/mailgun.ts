import { type Provider, words } from "./common/provider.ts";
import { refuse } from "./common/verdict.ts";
import type { Incoming } from "./reading/incoming.ts";
import { hmac } from "./signatures/algorithms.ts";
import { inBody } from "./signatures/slots.ts";

/** Events hold the signature's fields in an object. Inbound routes post them as a form. */
const part = (request: Incoming, name: string) => request.json("signature", name) ?? request.field(name);

/** Subaccount events carry a second signature, made with the parent account's key. */
const slot = (name: string, ...others: string[]) =>
  inBody(
    name,
    (request) => [name, ...others].map((each) => part(request, each)),
    ({ json }, value) => Object.assign((json as { signature: object }).signature, { [name]: value }),
  );

const KNOWN_TYPES = words(`accepted bounced clicked complained delivered dropped failed inbound opened rejected stored
  unsubscribed`);

export const mailgun: Provider = {
  label: "Mailgun",
  secret: {
    label: "HTTP webhook signing key",
    scheme: {
      algorithm: hmac("sha256", "hex"),
      signature: slot("signature", "parent-signature"),
      timestamp: { slot: slot("timestamp"), format: "seconds" },
      content({ request, timestamp }) {
        const token = part(request, "token");
        return token ? [timestamp, token] : refuse("signature_malformed", "The body has no token.");
      },
    },
  },
  steps: [
    "Set the account's HTTP webhook signing key as the source's secret.",
    "Enter the source's URL as a domain's webhook, or as the target of an inbound route.",
  ],
  notes: [
    "The signature does not cover the body, so each token is forwarded once.",
    "Not confirmed: that a retry keeps its token.",
  ],
  type: (request) =>
    request.json("event-data", "event") ?? request.field("event") ?? (request.field("recipient") && "inbound"),
  // One captured signature would otherwise vouch for any number of bodies.
  id: (request) => part(request, "token"),
  repeatsMayDiffer: true,
  // Retries go on for eight hours.
  retryHours: () => 9,
  knownTypes: KNOWN_TYPES,
  sampleType: "delivered",
  sample: ({ type, id }) => ({ json: { signature: { token: id }, "event-data": { event: type, id } } }),
};
