/* Requests written out in full, for the providers and cases that no package or published vector covers. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { FORM, hmacOf, judge, NOW, SECONDS, SECRET, SOURCE_URL, sampleOf, sendgridAccount, v0 } from "./requests.ts";

const hex = (body) => hmacOf(body);
const base64 = (body) => hmacOf(body, "base64");
const sha1 = (body) => hmacOf(body, "hex", "sha1");

test.each([
  [
    "lemonsqueezy",
    '{"meta":{"event_name":"order_created"},"data":{"attributes":{"updated_at":"2027-01-01T00:00:00.000000Z"}}}',
    (body) => ({ "X-Signature": hex(body) }),
    "order_created",
    expect.any(String),
  ],
  [
    "vercel",
    '{"id":"v1","type":"project.created"}',
    (body) => ({ "x-vercel-signature": sha1(body) }),
    "project.created",
    "v1",
  ],
  [
    "sentry",
    '{"action":"resolved"}',
    (body) => ({ "Sentry-Hook-Signature": hex(body), "Sentry-Hook-Resource": "issue", "Request-ID": "r" }),
    "issue.resolved",
    null,
  ],
  [
    "typeform",
    '{"event_id":"t1","event_type":"form_response"}',
    (body) => ({ "Typeform-Signature": `sha256=${base64(body)}` }),
    "form_response",
    "t1",
  ],
  ["intercom", '{"id":null,"topic":"ping"}', (body) => ({ "X-Hub-Signature": `sha1=${sha1(body)}` }), "ping", null],
  [
    "telegram",
    '{"update_id":9007199254740993,"poll":{}}',
    () => ({ "X-Telegram-Bot-Api-Secret-Token": SECRET }),
    "poll",
    "9007199254740993",
  ],
  ["gitlab", '{"object_kind":"push"}', () => ({ "X-Gitlab-Token": SECRET, "Idempotency-Key": "k" }), "push", "k"],
  [
    "woocommerce",
    "{}",
    (body) => ({
      "X-WC-Webhook-Signature": base64(body),
      "X-WC-Webhook-Topic": "order.updated",
      "X-WC-Webhook-Delivery-ID": "d",
    }),
    "order.updated",
    null,
  ],
  [
    "pagerduty",
    '{"event":{"id":"p1","event_type":"pagey.ping"}}',
    (body) => ({ "X-PagerDuty-Signature": `v1=${hex("old")}, v1=${hex(body)}` }),
    "pagey.ping",
    "p1",
  ],
  [
    "meta",
    '{"object":"page","entry":[{"time":1,"messaging":[]}]}',
    (body) => ({ "X-Hub-Signature-256": `sha256=${hex(body)}` }),
    "page",
    expect.any(String),
  ],
  [
    "shopify",
    "{}",
    (body) => ({ "shopify-hmac-sha256": base64(body), "shopify-topic": "Product", "shopify-webhook-id": "s1" }),
    "Product",
    "s1",
  ],
  ["none", '{"id":7,"event":"paid"}', () => ({}), "paid", null],
])("%s", (provider, body, headers, type, eventId) => {
  expect(judge(provider, { body, headers: headers(body) })).toMatchObject({ kind: "event", type, eventId });
});

test("gitlab's plain token is checked and not forwarded", () => {
  const send = (token) =>
    judge("gitlab", { headers: { "x-gitlab-token": token, "x-gitlab-event": "Push Hook" } }, { secrets: ["plain"] });
  expect(send("plain").headers).toEqual({ "x-gitlab-event": "Push Hook" });
  expect(send("plai").cause).toBe("wrong_token");
});

test("woocommerce's key is the secret with its HTML entities decoded", () => {
  const headers = { "x-wc-webhook-signature": hmacOf("{}", "base64", "sha256", "a&b<'") };
  expect(judge("woocommerce", { body: "{}", headers }, { secrets: ["a&amp;b&lt;&#039;"] }).kind).toBe("event");
});

test("a standard secret without its prefix is tried as base64 and as text, but never as an empty key", () => {
  const send = (secret, key) => {
    const signature = `v1,${hmacOf(`m.${SECONDS}.`, "base64", "sha256", key)}`;
    return judge(
      "standard",
      { headers: { "webhook-id": "m", "webhook-timestamp": SECONDS, "webhook-signature": signature } },
      { secrets: [secret] },
    ).kind;
  };
  expect([send("c2VjcmV0", "secret"), send("c2VjcmV0", "c2VjcmV0")]).toEqual(["event", "event"]);
  expect([send("!!!", ""), send("whsec_", ""), send("whsec_A", "")]).toEqual(["refused", "refused", "refused"]);
});

test("slack's commands and interactions are read from their forms", () => {
  const interaction = new URLSearchParams({ payload: '{"type":"block_actions","trigger_id":"2.b"}' });
  expect(judge("slack", v0("slack", "command=%2Fdeploy&trigger_id=1.a", FORM))).toMatchObject({
    type: "/deploy",
    eventId: "1.a",
  });
  expect(judge("slack", v0("slack", `${interaction}`, FORM))).toMatchObject({ type: "block_actions", eventId: "2.b" });
});

test("mailgun is read from JSON, a form and multipart, and its token is the id", async () => {
  const block = { timestamp: SECONDS, token: "tok", signature: hmacOf(`${SECONDS}tok`) };
  const json = (signature) => ({ body: JSON.stringify({ signature, "event-data": { event: "opened", id: "e" } }) });
  expect(judge("mailgun", json(block), { now: NOW + 8 * 3_600_000 })).toMatchObject({ type: "opened", eventId: "tok" });
  expect(judge("mailgun", json({ ...block, signature: "00", "parent-signature": block.signature })).kind).toBe("event");
  expect(judge("mailgun", json({ ...block, token: "other" })).cause).toBe("wrong_signature");

  const fields = { recipient: "a@example.com", ...block };
  const multipart = new FormData();
  multipart.set("attachment-1", new Blob([Buffer.from([0xff, 0, 0xfe])]), "token");
  for (const [name, value] of Object.entries(fields)) multipart.set(name, value);
  for (const form of [new URLSearchParams(fields), multipart]) {
    const sent = new Response(form);
    expect(judge("mailgun", { headers: sent.headers, body: await sent.arrayBuffer() })).toMatchObject({
      type: "inbound",
      eventId: "tok",
    });
  }
});

test("a batch has its events' type, or batch when they differ", () => {
  const { key, request } = sendgridAccount();
  const typeOf = (...events) =>
    judge("sendgrid", request(JSON.stringify(events.map((event) => ({ event })))), { secrets: [key] }).type;
  expect([typeOf("open", "open"), typeOf("open", "bounce"), typeOf()]).toEqual(["open", "batch", "unknown"]);
});

test("hmac follows its settings", () => {
  const settings = { header: "X-Acme-Sig", algorithm: "sha512", encoding: "base64", prefix: "HMAC " };
  const send = (value) => judge("hmac", { body: "a", headers: { "x-acme-sig": value } }, { settings });
  expect(send(`HMAC ${hmacOf("a", "base64", "sha512")}`).kind).toBe("event");
  expect(send(`HMAC ${hmacOf("a", "base64")}`).cause).toBe("wrong_signature");
  expect(send(hmacOf("a", "base64", "sha512")).cause).toBe("signature_malformed");
  expect(judge("hmac", sampleOf("hmac", { settings }), { settings }).kind).toBe("event");
});

test("a hex signature may be in upper case, but not cut short or extended", () => {
  const kindOf = (signature) => judge("hmac", { headers: { "x-signature": signature } }).kind;
  const right = hmacOf("");
  expect([right.toUpperCase(), right.slice(0, -2), `${right}zz`].map(kindOf)).toEqual(["event", "refused", "refused"]);
});

test.each(["twilio", "square", "hubspot"])("%s signs the public URL", (provider) => {
  const request = { ...sampleOf(provider), url: "http://127.0.0.1:8787/in/token" };
  expect(judge(provider, request).message).toContain("public_url");
  expect(judge(provider, request, { settings: { public_url: SOURCE_URL } }).kind).toBe("event");
});

test.each([
  ["stripe", ",", "v1"],
  ["paddle", ";", "h1"],
])("%s's signature is found among other entries, in any order", (provider, separator, key) => {
  const request = sampleOf(provider);
  const name = `${provider}-signature`;
  const others = fc.array(
    fc.tuple(fc.constantFrom(key, "v0", "x"), fc.stringMatching(/^[0-9a-z=]{0,64}$/)).map((pair) => pair.join("=")),
  );
  const entries = others.chain((more) => {
    const all = [...request.headers[name].split(separator), ...more];
    return fc.shuffledSubarray(all, { minLength: all.length });
  });
  const property = fc.property(entries, fc.constantFrom(separator, `${separator} `), (list, joiner) => {
    expect(judge(provider, { ...request, headers: { [name]: list.join(joiner) } }).kind).toBe("event");
  });
  fc.assert(property, { seed: 1 });
});

test("a signed timestamp that is no time is refused", () => {
  const headers = { "stripe-signature": `t=soon,v1=${hmacOf("soon.")}` };
  expect(judge("stripe", { headers }).cause).toBe("timestamp_malformed");
});
