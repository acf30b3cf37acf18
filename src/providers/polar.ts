import type { Provider } from "./common/provider.ts";
import { hmac, type Keys } from "./signatures/algorithms.ts";
import { standardScheme, whsecKey } from "./signatures/shared-schemes.ts";

/** Polar keys on the secret's whole text. Its SDK also tries the decoded key, as the standard has it. */
const keys: Keys = (secret) => {
  const decoded = secret.startsWith("whsec_") && whsecKey(secret);
  return decoded ? [secret, decoded] : [secret];
};

export const polar: Provider = {
  label: "Polar",
  secret: { label: "Webhook secret", scheme: { ...standardScheme(), algorithm: hmac("sha256", "base64", keys) } },
  steps: [
    "In the organisation's settings, add a webhook endpoint with the source's URL and the format Raw.",
    "Set the endpoint's secret as the source's secret.",
  ],
  type: (request) => request.json("type"),
  id: (request) => request.header("webhook-id"),
  sampleType: "order.created",
  sample: ({ type, id }) => ({ headers: { "webhook-id": id }, json: { type, data: {} } }),
};
