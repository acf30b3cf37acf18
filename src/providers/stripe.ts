import type { Provider } from "./common/provider.ts";
import { hmac } from "./signatures/algorithms.ts";
import { inHeader } from "./signatures/slots.ts";

export const stripe: Provider = {
  label: "Stripe",
  secret: {
    label: "Signing secret",
    scheme: {
      algorithm: hmac("sha256", "hex"),
      signature: inHeader("stripe-signature", "v1=", ","),
      timestamp: { slot: inHeader("stripe-signature", "t=", ","), format: "seconds" },
      content: ({ request, timestamp }) => [`${timestamp}.`, request.body],
    },
    problem: (secret) =>
      /^[spr]k_(live|test)_/.test(secret) ? "This is an API key. The signing secret starts with whsec_." : undefined,
  },
  steps: [
    "In Stripe, open Webhooks and add a destination with the source's URL.",
    "Reveal the destination's signing secret (whsec_…) and set it as the source's secret.",
  ],
  type: (request) => request.json("type"),
  id: (request) => request.json("id"),
  sampleType: "invoice.created",
  sample: ({ type, id, nowMs }) => ({
    json: {
      id: `evt_${id}`,
      object: "event",
      type,
      created: Math.floor(nowMs / 1000),
      livemode: false,
      data: { object: {} },
    },
  }),
};
