import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";

const hookline = useHookline();
const url = "https://receiver.example.com/";
const KEY = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
const HEX = "0123456789abcdef".repeat(4);
const mentioning = (...texts) => texts.map((text) => expect.stringContaining(text));

test("several lines are a secret only if they are one wrapped key", async () => {
  const path = `/v1/projects/${(await hookline.project()).id}/endpoints`;
  for (const secret of [
    `${KEY}\nCopy`,
    `Signing secret\n${HEX}`,
    `${KEY}\n${KEY}`,
    `${HEX}\n${HEX}`,
    `${KEY}\n${HEX}`,
  ]) {
    expect((await hookline.refuses(422, "POST", path, { url, secret })).message).toContain("several lines");
  }
  const long = `whsec_${Buffer.from(HEX).toString("base64")}`;
  for (const at of [40, 64, 70, 76, 82]) {
    const secret = `${long.slice(0, at)}\n${long.slice(at)}\n`;
    expect((await hookline.api.post(path, { url, secret })).standard_webhooks_secret).toBe(long);
  }
});

test("asterisks are text where no value is stored, unless they hold the whole mask", async () => {
  const project = await hookline.project();
  const fields = { url: `${url}?q=**`, custom_headers: { "X-A": "abc***" }, secret: "sixteen-characters***" };
  const endpoint = await hookline.endpoint(project, fields);
  expect(endpoint).toMatchObject({ url: fields.url, secret: fields.secret });
  const path = `/v1/endpoints/${endpoint.id}`;
  await hookline.api.patch(path, { url: `${url}?q=**&r=***`, custom_headers: { "X-B": "abc***" } });
  await hookline.api.post("/v1/callbacks", { webhook_url: `${url}?x=**&card=****1234`, body: {}, dry_run: true });
  for (const request of [
    ["PATCH", path, { url: "https://other.example.com/?q=*******", custom_headers: {} }],
    ["POST", `/v1/projects/${project.id}/endpoints`, { url, custom_headers: { "X-A": "********x" } }],
    ["POST", `/v1/projects/${project.id}/sources`, { provider: "github", secret: "********x" }],
    ["POST", "/v1/callbacks", { webhook_url: "https://u:********x@receiver.example.com/", dry_run: true }],
  ]) {
    expect((await hookline.refuses(422, ...request)).message).toContain("mask");
  }
});

test("a secret with whsec_ inside it is text, with a warning", async () => {
  const secret = "prod-whsec_abcdefghijklmnopqrstuv";
  const endpoint = await hookline.endpoint(await hookline.project(), { url, secret });
  expect(endpoint).toMatchObject({ secret, warnings: mentioning("used as text") });
});

test("a pattern with a space is warned of, unless the provider may send one", async () => {
  for (const [provider, ...words] of [["gitlab", "Merge Request Hook"], ["none"]]) {
    const project = await hookline.project();
    const { id } = await hookline.api.post(`/v1/projects/${project.id}/sources`, { provider });
    const fields = { url, sources: [id], event_types: ["Merge Request Hook", "push"] };
    expect((await hookline.endpoint(project, fields)).warnings).toEqual(mentioning(...words));
  }
});

test("an account event that only reads like Hookline's own is warned of, unless it is in the catalogue", async () => {
  const api = hookline.as((await hookline.api.post("/v1/accounts", {})).api_key);
  await api.post("/v1/projects", { uid: "p" });
  const account_events = ["endpoint.failed", "endpoint.failing", "delivery.exhausted", "plan.changed"];
  const { id, warnings } = await api.post("/v1/projects/p/endpoints", { url, account_events });
  expect(warnings).toEqual(mentioning('"endpoint.failed"'));
  await api.put("/v1/event-types/endpoint.failed", {});
  expect((await api.get(`/v1/endpoints/${id}`)).warnings).toEqual([]);
});
