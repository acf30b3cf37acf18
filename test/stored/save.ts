// Saves a state directory with unfinished work as states/VERSION.tar.gz. Run it for each release and keep the file:
// states.test.ts has today's code finish the work of every one.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { Response } from "miniflare";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { VERSION } from "../../src/core/settings.ts";

const state = mkdtempSync(join(tmpdir(), "hookline-save-"));
const vars = { ADMIN_TOKEN: "the admin token of a saved state", ENCRYPTION_KEY: "the encryption key of a saved state" };
const runtime = await startRuntime({
  state,
  entry: join(import.meta.dirname, "dated-worker.ts"),
  vars: { ...vars, CLOCK_OFFSET: String(Date.parse("2026-01-01") - Date.now()) },
  output: new PassThrough().resume(),
  overrides: { outboundService: () => new Response(null, { status: 500 }) },
});

async function call(path, body?, token = vars.ADMIN_TOKEN) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(new URL(path, runtime.url), {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.text();
}
const post = async (path, body) => JSON.parse((await call(path, body)) || "{}");
const get = (path) => post(path, undefined);

/** The requests that are still owed. `failed` counts the attempts so far. */
const owed = [];
async function owe({ id }, url, secret, failed) {
  const body = await call(`/v1/messages/${id}/body`);
  const attempts = async () => (await get(`/v1/messages/${id}/attempts`)).data.length;
  while ((await attempts()) < failed) await setTimeout(20);
  owed.push({ id, url, secret, body, failed });
}

const { key } = await post("/v1/api-keys", {});
await post("/v1/projects", { uid: "shop", policy: { retry_schedule: [0, 3600] } });
const url = "https://shop.example.com/hook";
const endpoint = await post("/v1/projects/shop/endpoints", { url, custom_headers: { "x-api-key": "saved" } });
const secret = endpoint.standard_webhooks_secret;
const publish = (fields) => post("/v1/projects/shop/messages", { type: "a.b", payload: { text: "é" }, ...fields });

await owe(await publish({ event_id: "first" }), url, secret, 2);
await owe(await publish({ payload: "in R2 ".repeat(10_000) }), url, secret, 2);
const scheduled = await publish({ deliver_at: "2026-01-02T00:00:00Z" });
while (!(await get(`/v1/messages/${scheduled.id}`)).routed) await setTimeout(20);
await owe(scheduled, url, secret, 0);

const relayUrl = "https://shop.example.com/relayed";
const source = await post("/v1/projects/shop/sources", { provider: "none", forward_to: relayUrl });
await post(source.url, { relayed: true });
await owe((await get("/v1/messages?origin=inbound")).data[0], relayUrl, source.endpoint.standard_webhooks_secret, 2);

const webhook_url = "https://jobs.example.com/done";
const callback = await post("/v1/callbacks", { webhook_url, body: { done: true } });
await owe(callback, webhook_url, (await get("/v1/account/webhooks/signing-secret")).standard_webhooks_secret, 1);

await post("/lose-queue", {});
await owe(await publish({}), url, secret, 0);
await runtime.stop();

const door = new URL(source.url).pathname;
writeFileSync(join(state, "saved.json"), JSON.stringify({ vars, key, door, endpointId: endpoint.id, owed }));
const file = join(import.meta.dirname, "states", `${VERSION}.tar.gz`);
mkdirSync(join(file, ".."), { recursive: true });
execFileSync("tar", ["-czf", file, "--exclude", "assets", "--exclude", "*-shm", "-C", state, "data", "saved.json"]);
rmSync(state, { recursive: true });
console.log(`Saved ${file}`);
