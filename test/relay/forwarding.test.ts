import { createHmac, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gzipSync } from "node:zlib";
import { sign } from "@octokit/webhooks-methods";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { chunks } from "../../src/core/collections.ts";
import { FORM, flipped, hmacOf } from "../providers/requests.ts";
import { range, useHookline } from "../support/controlled.ts";
import { receive } from "../support/receive.ts";
import { githubHeaders, relay, SECRET, verify } from "./senders.ts";

const hookline = useHookline();
const stripeEvents = new URL("../../../shared/data/stripe/", import.meta.url);
const stripeHeaders = (payload, timestamp?) => ({
  "content-type": "application/json; charset=utf-8",
  "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRET, timestamp }),
});

test.skipIf(!existsSync(stripeEvents))("Stripe's events arrive byte for byte (needs ../shared)", async () => {
  const files = readdirSync(stripeEvents).filter((name) => name.endsWith(".json"));
  expect(files.length).toBeGreaterThan(0);
  for (const name of files) {
    // The files share one event id.
    const { source, receiver, send, messages } = await relay(hookline, { provider: "stripe" });
    const body = readFileSync(new URL(name, stripeEvents));
    expect((await send(body, stripeHeaders(body.toString()))).status).toBe(200);
    const [arrived] = await receiver.got(1);
    expect(arrived.body.equals(body)).toBe(true);
    const { id, type } = verify(arrived, source.endpoint);
    expect((await messages())[0]).toMatchObject({ id: arrived.id, event_id: id, type });
  }
});

test("a flipped byte or a stale timestamp gets 401, and claims no id", async () => {
  const { send, messages } = await relay(hookline, { provider: "stripe" });
  const body = '{"id":"evt_1","type":"invoice.created","amount":100}';
  expect((await send(flipped(body, body.length - 2), stripeHeaders(body))).status).toBe(401);
  expect((await send(body, stripeHeaders(body, Math.floor(Date.now() / 1000) - 600))).status).toBe(401);
  expect(await messages()).toEqual([]);
  expect((await send(body, stripeHeaders(body))).status).toBe(200);
  expect(await messages()).toHaveLength(1);
});

test("every example of GitHub's arrives byte for byte", async () => {
  const { source, receiver, send } = await relay(hookline);
  const examples = createRequire(import.meta.url)("@octokit/webhooks-examples").flatMap(({ name, examples }) =>
    examples.map((example) => ({ name, body: JSON.stringify(example) })),
  );
  expect(examples.length).toBeGreaterThan(300);
  for (const some of chunks(examples.entries(), 20)) {
    const sending = some.map(async ([id, { name, body }]) => {
      const headers = { ...githubHeaders("", { id, event: name }), "x-hub-signature-256": await sign(SECRET, body) };
      expect((await send(body, headers)).status).toBe(200);
    });
    await Promise.all(sending);
  }
  for (const arrived of await receiver.got(examples.length)) {
    const { name, body } = examples[arrived.headers["x-github-delivery"]];
    expect(arrived.body.equals(Buffer.from(body))).toBe(true);
    expect(arrived.headers["x-github-event"]).toBe(name);
    verify(arrived, source.endpoint);
  }
});

const multipart = '--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b--\r\n';

test.each([
  ["a form", "payload=%7B%22a%22%3A+1%7D", FORM],
  ["an empty body", "", { "content-type": "text/plain" }],
  ["multipart", multipart, { "content-type": "multipart/form-data; boundary=b" }],
  ["bytes that are not UTF-8", Buffer.from([0xff, 0xfe, 0, 0xe9]), { "content-type": "text/plain; charset=latin1" }],
  ["a byte order mark and control characters", '\ufeff{"a":"\u2028😀\\u0000"}\r\n\x1b\x7f', {}],
  ["a NUL", "a\0b", {}],
  ["gzip", gzipSync('{"a":1}'), { "content-encoding": "gzip" }],
  ["large gzip", gzipSync(randomBytes(200_000)), { "content-encoding": "gzip" }],
])("%s is verified and forwarded unchanged", async (_, content, extra) => {
  const { source, receiver, send } = await relay(hookline);
  const body = Buffer.from(content);
  const sent = { ...githubHeaders(body), "content-type": "application/x-custom", ...extra };
  expect((await send(body, sent)).status).toBe(200);
  const [{ id, headers, body: arrived }] = await receiver.got(1);
  expect(arrived.equals(body)).toBe(true);
  expect(headers).toMatchObject({ "content-type": sent["content-type"], "content-length": `${body.length}`, ...extra });
  const signer = createHmac("sha256", source.endpoint.secret).update(`${id}.${headers["webhook-timestamp"]}.`);
  expect(headers["webhook-signature"]).toBe(`v1,${signer.update(body).digest("base64")}`);
  expect((await hookline.api.request("GET", `/v1/messages/${id}/body`)).bytes.equals(body)).toBe(true);
});

test("no credential or address is passed on, and no content type is made up", async () => {
  const { receiver, request } = await relay(hookline, { provider: "gitlab", secret: "private-token" });
  const sent = {
    "x-gitlab-token": "private-token",
    "x-gitlab-event": "Push Hook",
    authorization: "Bearer private",
    cookie: "private=1",
    "x-forwarded-for": "private",
    "x-real-ip": "private",
  };
  expect((await request("POST", Buffer.from("{}"), sent, "/?key=private")).status).toBe(200);
  const [{ headers, path }] = await receiver.got(1);
  expect(headers["x-gitlab-event"]).toBe("Push Hook");
  expect(headers).not.toHaveProperty("content-type");
  expect(JSON.stringify([headers, path])).not.toContain("private");
});

test("a message goes only to endpoints that list its source and match its type", async () => {
  const { project, source, push, messages } = await relay(hookline, { forward_to: undefined });
  const other = await relay(hookline, { project });
  const { url } = await receive();
  await hookline.endpoint(project, { url });
  await hookline.endpoint(project, { url, sources: [source.id], event_types: ["push"] });
  const wanted = await hookline.endpoint(project, { url, sources: [source.id], event_types: ["issues.*"] });
  expect(source.endpoint).toBeNull();
  await push('{"action":"opened"}', { event: "issues" });
  const [message] = await messages();
  expect(message.type).toBe("issues.opened");
  await hookline.delivery(message, { endpoint_id: wanted.id, status: "succeeded" });
  expect(other.receiver.requests).toEqual([]);
});

test("repeats, even at once, are answered alike and forwarded once, and another body is another event", async () => {
  const { project, receiver, push, messages } = await relay(hookline);
  const replies = await Promise.all(range(20).map(() => push("{}", { id: "same" })));
  replies.push(await push('{"other":1}', { id: "same" }));
  expect(replies.map(({ status, text }) => [status, text])).toEqual(range(21).map(() => [200, ""]));
  expect(await messages()).toHaveLength(2);
  expect((await receiver.got(2)).map(({ text }) => text).sort()).toEqual(['{"other":1}', "{}"]);

  const other = await relay(hookline, { project });
  await other.push("{}", { id: "same" });
  await other.receiver.got(1);
});

test("distinct events with equal bodies both go through, with ids or without", async () => {
  const github = await relay(hookline);
  const plain = await relay(hookline, { provider: "none", secret: undefined });
  for (const _ of range(2)) await Promise.all([github.push("{}"), plain.send("{}")]);
  await Promise.all([github.receiver.got(2), plain.receiver.got(2)]);
});

test("handshakes get their reply over HTTP, are listed, and are not forwarded", async () => {
  const slack = await relay(hookline, { provider: "slack" });
  const body = '{"type":"url_verification","challenge":"abc"}';
  const time = String(Math.floor(Date.now() / 1000));
  const signed = { "x-slack-request-timestamp": time, "x-slack-signature": `v0=${hmacOf(`v0:${time}:${body}`)}` };
  expect(await slack.send(body, signed)).toMatchObject({ status: 200, text: '{"challenge":"abc"}' });
  const intercom = await relay(hookline, { provider: "intercom" });
  expect((await intercom.request("HEAD")).status).toBe(200);
  for (const { path } of [slack, intercom]) {
    await hookline.shows(`${path}/requests`, { data: [{ verdict: "handshake", message_id: null }] });
  }
  expect((await intercom.request("PUT")).headers.get("allow")).toBe("HEAD, POST");
  expect((await slack.request("GET")).headers.get("allow")).toBe("POST");
});

test("the reply does not wait for a receiver that hangs", async () => {
  const { receiver, push } = await relay(hookline, { respond: () => {} });
  await push();
  await receiver.got(1);
  for (const _ of range(10)) expect((await push()).status).toBe(200);
  expect((await hookline.attempts(receiver.requests[0])).length).toBe(0);
});
