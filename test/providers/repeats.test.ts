import { expect, test } from "vitest";
import { FORM, NOW } from "./requests.ts";
import { judgeSigned } from "./signing.ts";

const HOUR = 3_600_000;
const form = (fields) => `${new URLSearchParams(fields)}`;

function isRepeat(provider, first, second) {
  const [a, b] = [first, second].map(([body, headers]) => judgeSigned(provider, body, headers));
  expect([a.kind, b.kind]).toEqual(["event", "event"]);
  if (a.replayKey && a.replayKey === b.replayKey) return true;
  return a.eventId !== null && a.eventId === b.eventId && a.idScope === b.idScope;
}

const whatsapp = (field, value) => ({ object: "whatsapp_business_account", entry: [{ changes: [{ field, value }] }] });
const linear = (fields?) => ({ type: "Issue", action: "update", webhookId: "w", webhookTimestamp: NOW, ...fields });
const slack = (fields?) => ({ event_id: "Ev1", api_app_id: "A", team_id: "T", event: { type: "message" }, ...fields });

test.each([
  ["hubspot", { objectId: 1, properties: { dealstage: { value: "closedwon" } } }],
  ["hubspot", { eventId: "our own property", dealstage: "closedwon" }],
  ["zoom", { event: "user.presence_status_updated", payload: { object: { presence_status: "Away" } } }],
  ["meta", whatsapp("phone_number_quality_update", { event: "FLAGGED" })],
  ["lemonsqueezy", { meta: { event_name: "subscription_paused" }, data: { id: "1" } }],
  ["discord", { type: 1, event: { type: "APPLICATION_AUTHORIZED" } }],
  ["sendgrid", [{ event: "open", email: "a@example.com" }]],
  ["vercel", '{"id":"1","type":"stdout"}\n{"id":"2","type":"stdout"}\n'],
])("%s: a body without an id or time of its own is never a repeat: %j", (provider, body) => {
  expect(isRepeat(provider, [body], [body])).toBe(false);
});

test.each([
  ["hubspot", [{ subscriptionType: "deal.propertyChange", occurredAt: 1, attemptNumber: 0 }]],
  ["hubspot", { callbackId: "ap-1", object: { objectId: 1 } }],
  ["zoom", { event: "meeting.started", event_ts: 1 }],
  ["meta", { object: "page", entry: [{ time: 1, changes: [] }] }],
  ["meta", whatsapp("messages", { statuses: [{ id: "wamid.1", status: "read" }] })],
  ["lemonsqueezy", { data: { attributes: { updated_at: "2027-01-01T00:00:00.000000Z" } } }],
  ["discord", { type: 1, event: { timestamp: "2027-01-01T00:00:00.123456" } }],
  ["sendgrid", [{ event: "open", sg_event_id: "a" }]],
])("%s: a body with one is a repeat: %j", (provider, body) => {
  expect(isRepeat(provider, [body], [body])).toBe(true);
});

const under = (headers, ...bodies) => bodies.map((body) => [body, headers]);
const at = (name, headers) => ["1", "2"].map((value) => [{}, { ...headers, [name]: value }]);
const [ONE, TWO] = [{ n: 1 }, { n: 2 }];

test.each([
  ["github", "hooks", at("x-github-hook-id", { "x-github-delivery": "d" })],
  ["github", "bodies", under({ "x-github-delivery": "d", "x-github-hook-id": "1" }, ONE, TWO)],
  ["github", "bodies without a hook", under({ "x-github-delivery": "d" }, ONE, TWO)],
  ["github", "events", at("x-github-event", { "x-github-delivery": "d" })],
  ["none", "bodies", under({ "webhook-id": "d" }, ONE, TWO)],
  ["hmac", "bodies", under({ "webhook-id": "d" }, ONE, TWO)],
  ["standard", "types", under({}, { type: "a" }, { type: "b" })],
  ["polar", "bodies", under({}, ONE, TWO)],
  ["twitch", "bodies", under({}, ONE, TWO)],
  ["vercel", "bodies", under({}, { id: "d", ...ONE }, { id: "d", ...TWO })],
  ["square", "bodies", under({}, { event_id: "d", ...ONE }, { event_id: "d", ...TWO })],
  ["slack", "bodies", under({}, slack(ONE), slack(TWO))],
  ["linear", "changes", under({ "linear-delivery": "d" }, linear({ createdAt: "1" }), linear({ createdAt: "2" }))],
  ["gitlab", "bodies", under({}, ONE, TWO)],
  ["bitbucket", "hooks", at("x-hook-uuid", { "x-request-uuid": "d" })],
  ["bitbucket", "events", at("x-event-key", { "x-request-id": "d" })],
  ["shopify", "shops", at("x-shopify-shop-domain", { "x-shopify-webhook-id": "d" })],
  ["shopify", "topics", at("x-shopify-topic", { "x-shopify-webhook-id": "d" })],
  ["slack", "apps", under({}, slack(), slack({ api_app_id: "B" }))],
  ["slack", "workspaces", under({}, slack(), slack({ team_id: "U" }))],
  [
    "slack",
    "interactions",
    under(
      FORM,
      ...["shortcut", "view_submission"].map((type) => form({ payload: `{"type":"${type}","trigger_id":"1"}` })),
    ),
  ],
  ["twilio", "statuses", under({ ...FORM, "i-twilio-idempotency-token": "d" }, "SmsStatus=sent", "SmsStatus=failed")],
  ["linear", "hooks", under({ "linear-delivery": "d" }, linear(), linear({ webhookId: "x" }))],
  ["telegram", "bots", under({}, { update_id: 1, message: ONE }, { update_id: 1, message: TWO })],
  ["square", "types", under({}, { event_id: "d", type: "a" }, { event_id: "d", type: "b" })],
  ["typeform", "responses", under({}, { event_id: "d", ...ONE }, { event_id: "d", ...TWO })],
  ["razorpay", "bodies", under({ "x-razorpay-event-id": "d" }, ONE, TWO)],
  ["pagerduty", "bodies", under({}, { event: { id: "d", ...ONE } }, { event: { id: "d", ...TWO } })],
  ["hmac", "types", under({ "idempotency-key": "order-1" }, { type: "created" }, { type: "paid" })],
])("%s: two %s under one id both go, and each one's retry is a repeat", (provider, _what, [first, second]) => {
  expect(judgeSigned(provider, ...first).eventId).toBe(judgeSigned(provider, ...second).eventId);
  expect([isRepeat(provider, first, second), isRepeat(provider, second, second)]).toEqual([false, true]);
});

test.each([
  ["stripe", "pending_webhooks"],
  ["intercom", "delivery_attempts"],
  ["paddle", "notification_id"],
  ["hubspot", "attemptNumber"],
])("%s: a retry with another %s is a repeat", (provider, name) => {
  const [first, second] = [1, 2].map((n) => [{ id: "d", event_id: "d", eventType: "a", eventId: 1, [name]: n }]);
  expect(isRepeat(provider, first, second)).toBe(true);
});

test("linear: a retry is a repeat with a new time, and a replay with a new id", () => {
  const first = [linear(), { "linear-delivery": "d" }];
  expect(isRepeat("linear", first, [linear({ webhookTimestamp: NOW + 1 }), first[1]])).toBe(true);
  expect(isRepeat("linear", first, [linear(), { "linear-delivery": "other" }])).toBe(true);
  expect(isRepeat("linear", first, [linear(), {}])).toBe(true);
});

const hubspot = (attemptNumber) => [{ subscriptionType: "deal.creation", occurredAt: 1, attemptNumber }];

test.each([
  ["linear", 7.1, linear(), {}],
  ["slack", 24.1, slack(), { "x-slack-retry-num": "3" }],
  ["hubspot", 24.1, hubspot(9), {}],
  ["twitch", 1, {}, { "twitch-eventsub-message-retry": "2" }],
  ["zoom", 1.5, { event_ts: 1 }, {}],
  ["discord", 0.2, { type: 1, event: { timestamp: "t" } }, {}],
  ["sendgrid", 24.1, [{ sg_event_id: "a" }], {}],
])(
  "%s: the last retry is taken %d hours after its timestamp, and nothing much later",
  (provider, hours, ...request) => {
    const after = (hours) => judgeSigned(provider, ...request, { now: NOW + hours * HOUR });
    expect([after(hours).kind, after(26).cause]).toEqual(["event", "timestamp_too_old"]);
  },
);

test.each([
  ["slack", slack(), {}],
  ["slack", { type: "app_rate_limited" }, { "x-slack-retry-num": "1" }],
  ["hubspot", hubspot(0), {}],
  ["hubspot", { attemptNumber: 1 }, {}],
  ["twitch", {}, { "twitch-eventsub-message-retry": "0" }],
  ["zoom", {}, {}],
  ["sendgrid", [], {}],
])("%s: an old request that is no retry, or has no id to stop a replay, is refused: %j", (provider, ...request) => {
  expect(judgeSigned(provider, ...request, { now: NOW + 0.2 * HOUR }).cause).toBe("timestamp_too_old");
});
