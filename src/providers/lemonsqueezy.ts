import type { Provider } from "./common/provider.ts";
import { bodyHmac } from "./signatures/shared-schemes.ts";

export const lemonsqueezy: Provider = {
  label: "Lemon Squeezy",
  secret: { label: "Signing secret", scheme: bodyHmac("x-signature", "hex") },
  steps: ["Under Settings, then Webhooks, add the source's URL.", "Enter the same signing secret there and here."],
  notes: ["The scheme is known from third parties only. Events have no id, so an equal body counts as a repeat."],
  type: (request) => request.json("meta", "event_name") ?? request.header("x-event-name"),
  id: (request) => request.digest(),
  forward: ["x-event-name"],
  sampleType: "order_created",
  sample: ({ type, id }) => ({ headers: { "x-event-name": type }, json: { meta: { event_name: type }, data: { id } } }),
};
