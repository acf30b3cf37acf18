import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { drive, median, payload, timed } from "../load.ts";
import { BATCH, here } from "../systems.ts";
import { atLeast, atMost, fixed, untargeted, whole } from "../table.ts";
import { rate } from "./throughput.ts";

async function typical(work, times = 7) {
  const all = [];
  while (all.length < times) all.push(await timed(work));
  return median(all);
}

const node = (...args) =>
  once(spawn(process.execPath, args, { stdio: "ignore" }), "exit").then(([code]) => {
    if (code !== 0) throw new Error(`node ${args[0]} ${args[1]} ended with ${code}.`);
  });
const CLI = here("../dist/cli/main.js");

async function* commandLine({ directory, server, product }) {
  const [bare, help] = [await typical(() => node("-e", "0")), await typical(() => node(CLI, "--help"))];
  yield atMost(
    "hookline --help / twice `node -e 0` plus 100 ms",
    `${whole(help)} / ${whole(2 * bare + 100)} ms`,
    help / (2 * bare + 100),
    1,
  );

  const lines = 100_000;
  const project = await product.project([]);
  const file = join(directory, "events.ndjson");
  function* events() {
    for (let n = 0; n < lines; n++) yield `${JSON.stringify({ type: "invoice.paid", payload: payload(n) })}\n`;
  }
  await pipeline(Readable.from(events()), createWriteStream(file));
  const route = await timed(() => drive(lines / BATCH, project.sendBatch, 8));
  await setTimeout(10_000);
  const command = await timed(() =>
    node(CLI, "send", "--url", server.url, "--token", server.token, "--project", project.id, "--file", file),
  );
  const seen = `${whole((lines / command) * 1000)} / ${whole((lines / route) * 1000)} a second`;
  yield atLeast("hookline send of 100,000 lines / the batch route", seen, route / command, 0.8, "%");
}

/** Every route, in an account with 2,000 projects, of which one has 500 endpoints. */
export async function* width(bench) {
  const { product, receiver } = bench;
  const { api, raw } = product;
  const row = (name, ms) => untargeted(name, `${fixed(ms)} ms`);
  const urls = receiver.urls("fast", 500);

  await drive(2000, async () => (await product.project([])).send(), 16);
  const wide = await product.project(urls);
  const narrow = await product.project(urls.slice(0, 1));
  yield row("One message to 500 new endpoints", await receiver.time(500, () => wide.send()));
  yield untargeted("Deliveries a second, 500 endpoints", whole(await rate(receiver, 20_000, 40, () => wide.send())));
  const slow = await product.project(receiver.urls("slow", 1));
  const large = JSON.stringify({
    type: "large",
    payload: Array.from({ length: 1000 }, (_, n) => payload(n)).slice(0, 990),
  });
  yield row("Publish to arrival, 1 MiB", await typical(() => receiver.time(1, () => narrow.send(large))));
  yield untargeted("Deliveries a second, 1 MiB", fixed(await rate(receiver, 100, 100, () => narrow.send(large))));

  const [toAll, big] = [JSON.parse(await wide.send()).id, JSON.parse(await narrow.send(large)).id];
  const endpoint = `/v1/endpoints/${wide.endpoints[0].id}`;
  const source = await api("POST", `/v1/projects/${narrow.id}/sources`, { provider: "none" });
  await setTimeout(3000);
  const requests = [
    ...[
      "me",
      "projects?limit=250",
      "endpoints?limit=250&include=activity",
      "endpoints?state=attention",
      "messages?limit=250",
      "messages?status=held",
    ].map((path) => ["GET", `/v1/${path}`]),
    ...[
      "stats?hours=720",
      "usage",
      "status",
      "event-types",
      "api-keys",
      "accounts",
      "providers",
      "account/webhooks/signing-secret",
    ].map((path) => ["GET", `/v1/${path}`]),
    ...["", "/secret", "/stats", "/deliveries?limit=250"].map((path) => ["GET", endpoint + path]),
    ["GET", `/v1/messages?project=${wide.id}`],
    ["GET", `/v1/messages/${toAll}`],
    ["GET", `/v1/messages/${toAll}/attempts?limit=250`],
    ["GET", `/v1/messages/${big}/body`],
    ["GET", `/v1/sources/${source.id}/requests`],
    ["GET", "/metrics"],
    ["GET", "/openapi.json"],
    ["GET", "/"],
    ["POST", "/v1/projects", {}],
    ["POST", "/v1/api-keys", {}],
    ["POST", "/v1/accounts", {}],
    ["PUT", "/v1/event-types/checked", { schema: { type: "object" } }],
    ["POST", `/v1/projects/${narrow.id}/portal-links`, {}],
    ["POST", `/v1/projects/${narrow.id}/sources`, { provider: "none" }],
    ["POST", `/v1/projects/${slow.id}/endpoints`, { url: urls[0] }],
    ["POST", "/v1/account/events", { type: "plan.changed", payload: {} }],
    ["POST", "/v1/callbacks", { webhook_url: receiver.urls("hang", 1)[0], body: {} }],
    ["PATCH", endpoint, { description: "changed" }],
    ["POST", `${endpoint}/test`, {}],
    ["POST", `${endpoint}/recover`, {}],
    ["PATCH", `/v1/projects/${wide.id}`, { policy: "brief" }],
    ["POST", `/v1/messages/${toAll}/retry`, {}, 1],
    ["DELETE", `/v1/messages/${big}/body`],
    ["DELETE", `/v1/projects/${wide.id}`, undefined, 1],
  ];
  for (const [method, path, body, times] of requests) {
    const ms = await typical(() => raw(method, path, body && JSON.stringify(body)), times);
    yield row(`${method} ${path.replace(/\b(prj|ep|msg|src)_\w+/, "{id}")}`, ms);
  }
  await setTimeout(5000);
  yield* commandLine(bench);
}
