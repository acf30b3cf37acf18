import type { Provider } from "./common/provider.ts";
import type { Incoming } from "./reading/incoming.ts";
import { bodyHmac } from "./signatures/shared-schemes.ts";

const FORWARDED = [
  "topic",
  "sub-topic",
  "shop-domain",
  "api-version",
  "webhook-id",
  "event-id",
  "triggered-at",
  "name",
  "handle",
  "action",
  "resource-id",
];

/** Shopify's newer Events product drops the `x-` from every header. */
const header = (request: Incoming, name: string) =>
  request.header(`x-shopify-${name}`) ?? request.header(`shopify-${name}`);

export const shopify: Provider = {
  label: "Shopify",
  secret: {
    label: "Client secret or signing key",
    scheme: (_secret, _settings, request) =>
      bodyHmac(request?.header("shopify-hmac-sha256") ? "shopify-hmac-sha256" : "x-shopify-hmac-sha256", "base64"),
  },
  steps: [
    "Subscribe the source's URL in your app's configuration, or in the store's admin under Notifications, then Webhooks.",
    "Set the app's client secret as the source's secret. For a webhook made in the admin, use the key shown on that page.",
  ],
  type: (request) => header(request, "topic"),
  // One event id can span several subscriptions.
  id: (request) => header(request, "webhook-id"),
  forward: FORWARDED.flatMap((name) => [`x-shopify-${name}`, `shopify-${name}`]),
  sampleType: "orders/create",
  sample: ({ type, id }) => ({
    headers: {
      "x-shopify-topic": type,
      "x-shopify-webhook-id": id,
      "x-shopify-shop-domain": "example.myshopify.com",
      "x-shopify-api-version": "2026-04",
    },
    json: { id: 1 },
  }),
};
