import type { Provider } from "./common/provider.ts";

export const none: Provider = {
  label: "No signature",
  secret: null,
  steps: ["Give the source's URL to the sender, and keep it as you would a password."],
  notes: ["Anyone who has the URL can send events."],
  type: (request) => request.json("type") ?? request.json("event") ?? request.json("event_type"),
  // An unknown sender's `id` may name a resource, and would then merge its events.
  id: (request) => request.header("webhook-id") ?? request.header("idempotency-key"),
  sampleType: "sample.created",
  sample: ({ type, id }) => ({ headers: { "idempotency-key": id }, json: { type, data: {} } }),
};
