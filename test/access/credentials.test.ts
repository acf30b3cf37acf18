import { expect, test } from "vitest";
import { range, useHookline, verifies } from "../support/controlled.ts";
import { receive } from "../support/receive.ts";

const hookline = useHookline();
const MASK = "********";
const url = "https://receiver.example.com/";
const CALLBACK_SECRET = "/v1/account/webhooks/signing-secret";
const portalOf = async ({ id }, link = {}) =>
  hookline.as((await hookline.api.post(`/v1/projects/${id}/portal-links`, link)).token);

test("stored credentials never follow the URL to another origin", async () => {
  const custom_headers = { Authorization: "Bearer operator-secret", "X-Team": "billing" };
  const { project, path, receiver } = await hookline.setup({ custom_headers });
  const other = await receive();
  const portal = await portalOf(project);
  for (const [api, fields, named] of [
    [portal, {}, "Authorization, X-Team"],
    [hookline.api, {}, "Authorization, X-Team"],
    [portal, { custom_headers: { authorization: MASK, "X-Team": "mine" } }, "header Authorization."],
  ]) {
    const { status, body } = await api.request("PATCH", path, { url: other.url, ...fields });
    expect([status, body.error?.message]).toEqual([422, expect.stringContaining(named)]);
  }
  await portal.patch(path, { url: `${receiver.url}/moved` });
  await portal.post(`${path}/test`);
  expect(receiver.at("/moved")[0].headers.authorization).toBe("Bearer operator-secret");

  await portal.patch(path, { url: other.url, custom_headers: { "X-Team": "mine" } });
  expect((await portal.request("PATCH", path, { custom_headers: { Authorization: MASK } })).status).toBe(422);
  await portal.post(`${path}/test`);
  expect(JSON.stringify(other.requests[0].headers)).not.toContain("operator-secret");
});

test("a move that races with a new header never ends with both", async () => {
  const project = await hookline.project();
  const portal = await portalOf(project);
  for (const _ of range(8)) {
    const path = `/v1/endpoints/${(await hookline.endpoint(project, { url })).id}`;
    await Promise.all([
      hookline.api.request("PATCH", path, { url, custom_headers: { "X-Key": "secret" } }),
      portal.request("PATCH", path, { url: "https://other.example.com/" }),
    ]);
    expect(await hookline.api.get(path)).toMatchObject({ url, custom_headers: { "X-Key": MASK } });
  }
});

test("the refusal names a URL's credentials too", async () => {
  const fields = { url: "https://u:p@receiver.example.com/", custom_headers: { "X-Key": "k" } };
  const endpoint = await hookline.endpoint(await hookline.project(), fields);
  const moved = { url: endpoint.url.replace("receiver", "other") };
  const refusal = (body) => hookline.refuses(422, "PATCH", `/v1/endpoints/${endpoint.id}`, body);
  expect((await refusal(moved)).message).toMatch(/X-Key.*user and password/);
  expect((await refusal({ ...moved, custom_headers: {} })).message).toMatch(/user and password/);
});

test("a read-only link can neither read nor probe a URL's query or fragment", async () => {
  const { project, path, receiver } = await hookline.setup({
    respond: ({ path }, response) => void response.end(path),
  });
  const full = `${receiver.url}/in?token=first-hidden&second-hidden&third-hidden==#fourth-hidden`;
  await hookline.api.patch(path, { url: full });
  const message = await hookline.publish(project);
  await hookline.delivery(message, { status: "succeeded" });
  const reader = await portalOf(project, { read_only: true });
  const under = `/v1/messages/${message.id}`;
  for (const each of [path, "/v1/endpoints", `${path}/deliveries`, under, `${under}/attempts`]) {
    expect((await reader.request("GET", each)).text, each).not.toContain("hidden");
  }
  const masked = (await reader.get(path)).url;
  expect(masked).toBe(`${receiver.url}/in?token=${MASK}&${MASK}&${MASK}#${MASK}`);
  const found = async (api, search) => (await api.get(`/v1/endpoints?search=${search}`)).data.length;
  const writer = await portalOf(project);
  expect([await found(reader, "first-h"), await found(reader, "/in"), await found(writer, "first-h")]).toEqual([
    0, 1, 1,
  ]);

  expect((await writer.patch(path, { url: masked })).url).toBe(full);
  await hookline.refuses(422, "PATCH", path, { url: `${url}?token=${MASK}` });
});

test.for([`${MASK}new-value-of-some-length`, `new-value-of-some-length${MASK}`, "*******", "••••••••••••••••"])(
  "the edited mask %s is refused wherever masks are taken",
  async (edited) => {
    const fields = { url: "https://u:p@receiver.example.com/?token=t", custom_headers: { "X-Key": "k" } };
    const path = `/v1/endpoints/${(await hookline.endpoint(await hookline.project(), fields)).id}`;
    const encoded = encodeURIComponent(edited).replaceAll("*", "%2A");
    for (const request of [
      ["PATCH", path, { custom_headers: { "X-Key": edited } }],
      ["PATCH", path, { url: `https://${MASK}:${edited}@receiver.example.com/` }],
      ["PATCH", path, { url: `${url}?token=${encoded}` }],
      ["PATCH", path, { secret: edited }],
      ["POST", `${path}/rotate-secret`, { secret: edited }],
      ["POST", `${CALLBACK_SECRET}/rotate`, { secret: edited }],
    ]) {
      expect((await hookline.refuses(422, ...request)).message).toContain("mask");
    }
  },
);

test("wildcards are not masks, and the whole mask keeps a secret", async () => {
  const fields = { url: `${url}?select=*`, custom_headers: { Accept: "*/*", "If-Match": "*" } };
  const { id, secret } = await hookline.endpoint(await hookline.project(), fields);
  await hookline.api.patch(`/v1/endpoints/${id}`, { secret: MASK });
  await hookline.shows(`/v1/endpoints/${id}/secret`, { secret, previous_secret_expires_at: null });
});

const BASE64 = "+/9aZq3LkP0x+Tn/7RwYb2VdHs4mUe1C8g==";
const STANDARD = `whsec_${BASE64}`;

test.for([
  ` ${STANDARD}\n`,
  `"${STANDARD}"`,
  `export WEBHOOK_SECRET='${STANDARD}'`,
  `whsec_whsec_${STANDARD}`,
  `whsec_${Buffer.from(BASE64, "base64").toString("base64url")}`,
])("the pasted secret %j is read as meant", async (secret) => {
  const { endpoint, path, receiver } = await hookline.setup({ secret });
  expect(endpoint).toMatchObject({ standard_webhooks_secret: STANDARD, warnings: [] });
  await hookline.api.post(`${path}/test`);
  expect(verifies(receiver.requests[0], { standard_webhooks_secret: STANDARD })).toBe(true);
  expect((await hookline.api.post(`${CALLBACK_SECRET}/rotate`, { secret })).standard_webhooks_secret).toBe(STANDARD);
});

test("a secret with no prefix stays text, with a warning if it may have been meant otherwise", async () => {
  const { project, path } = await hookline.setup();
  const reader = await portalOf(project, { read_only: true });
  for (const [secret, ...words] of [
    [BASE64, "looks like base64"],
    ["MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "looks like base64"],
    ['"a secret in quotation marks"', "quotes"],
    ["0123456789abcdef0123456789ABCDEF0123456789abcdef"],
    ["correct-horse-battery-staple"],
  ]) {
    const warnings = words.map((each) => expect.stringContaining(each));
    const rotated = await hookline.api.post(`${path}/rotate-secret`, { secret });
    expect([rotated.secret, rotated.warnings ?? []]).toEqual([secret, warnings]);
    expect((await hookline.api.get(path)).warnings).toEqual(warnings);
    expect((await reader.get(path)).warnings).toEqual([]);
  }
  for (const secret of [`Bearer ${STANDARD}`, "$STRIPE_WEBHOOK_SECRET", "whsec_MfKQ9r8GKYqrTwjUPD8...LaSw"]) {
    expect((await hookline.refuses(422, "PATCH", path, { secret })).field).toBe("secret");
  }
});
