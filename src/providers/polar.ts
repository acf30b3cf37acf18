import { type Provider, words } from "./common/provider.ts";
import { hmac, type Keys } from "./signatures/algorithms.ts";
import { standardScheme, whsecKey } from "./signatures/shared-schemes.ts";

/** Polar keys on the secret's whole text. Its SDK also tries the decoded key, as the standard has it. */
const keys: Keys = (secret) => {
  const decoded = secret.startsWith("whsec_") && whsecKey(secret);
  return decoded ? [secret, decoded] : [secret];
};

const KNOWN_TYPES = words(`benefit benefit_grant checkout customer customer_seat member order organization product
  refund subscription`);

export const polar: Provider = {
  label: "Polar",
  secret: { label: "Webhook secret", scheme: { ...standardScheme(), algorithm: hmac("sha256", "base64", keys) } },
  steps: [
    "In the organisation's settings, add a webhook endpoint with the source's URL and the format Raw.",
    "Set the endpoint's secret as the source's secret.",
  ],
  type: (request) => request.json("type"),
  id: (request) => request.header("webhook-id"),
  knownTypes: KNOWN_TYPES,
  sampleType: "order.created",
  sample: ({ type, id }) => ({ headers: { "webhook-id": id }, json: { type, data: {} } }),
};
