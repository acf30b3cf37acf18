import { request } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { drive, percentile, post, timed } from "../load.ts";
import { startReceiver } from "../receiver.ts";
import { startServer } from "../server.ts";
import { hookline } from "../systems.ts";
import { atMost, whole } from "../table.ts";

const RUN_MS = 30_000;
const MIB = 1024 * 1024;
const SCHEMA_CLIENTS = 8;

/** Each level doubles the work of the one below it. */
const $defs = Object.fromEntries(
  Array.from({ length: 40 }, (_, n) => [
    n,
    n === 0 ? { type: "string" } : { allOf: Array(2).fill({ $ref: `#/$defs/${n - 1}` }) },
  ]),
);
const WORST_SCHEMA = { $defs, properties: { text: { $ref: "#/$defs/39" } } };

/** Declares a large body, sends its start, and stalls until it is destroyed. */
function stall(url, bytes, headers = {}) {
  const upload = request(url, { method: "POST", agent: false, headers: { ...headers, "content-length": bytes } });
  upload.on("error", () => {}).write("x".repeat(70_000));
  return upload;
}

/** Sets up an account that does its worst, and gives the loops that keep it at work. */
async function hostileAccount(account, receiver, uploads) {
  const types = [...Array.from({ length: 8 }, (_, n) => `${n}`.padEnd(255, "x")), "invoice.paid"];
  const wide = await account.project(receiver.urls("fast", 500), { event_types: types });
  const { url } = await account.api("POST", `/v1/projects/${wide.id}/sources`, { provider: "none" });
  const { token } = await account.api("POST", `/v1/projects/${wide.id}/portal-links`, {});
  await account.api("PUT", "/v1/event-types/worst", { schema: WORST_SCHEMA });
  const test = `${account.url}/v1/endpoints/${wide.endpoints[0].id}/test`;
  const worst = () => wide.send('{"type":"worst","payload":{"text":""}}').catch(() => {});
  return [
    () => wide.send().then(() => setTimeout(1000)),
    () =>
      setTimeout(
        500,
        uploads.push(stall(url, 25 * MIB), stall(url, 6 * MIB), stall(test, MIB, { authorization: `Bearer ${token}` })),
      ),
    ...Array(SCHEMA_CLIENTS).fill(worst),
  ];
}

/** One account has stalled uploads, the worst schema and the widest project at work. Another publishes and relays. */
export async function* neighbours({ directory, receiver }) {
  const server = await startServer({ state: join(directory, "neighbours") });
  const theirs = await startReceiver();
  const uploads = [];
  try {
    const quiet = hookline(server);
    const { api_key: token } = await quiet.api("POST", "/v1/accounts", {});
    const project = await quiet.project(receiver.urls("fast", 1));
    const source = await quiet.api("POST", `/v1/projects/${project.id}/sources`, {
      provider: "none",
      forward_to: receiver.urls("fast", 1)[0],
    });
    const event = JSON.stringify({ text: "x".repeat(200_000) });
    const senders = {
      "publishes of 1 KB": () => project.send(),
      "relayed events of 200 KB": () => post(source.url, event),
    };
    const loops = await hostileAccount(hookline({ url: server.url, token }), theirs, uploads);

    const endsAt = performance.now() + RUN_MS;
    const times = Object.fromEntries(Object.keys(senders).map((name) => [name, { answers: [], arrivals: [] }]));
    async function sample() {
      for (const [name, send] of Object.entries(senders)) {
        times[name].arrivals.push(await receiver.time(1, async () => times[name].answers.push(await timed(send))));
      }
    }
    const all = [sample, ...loops];
    await drive(all.length, async (index) => {
      while (performance.now() < endsAt) await all[index]();
    });
    for (const [name, { answers, arrivals }] of Object.entries(times)) {
      const seen = `${whole(percentile(answers, 1))} / ${whole(percentile(arrivals, 0.5))} / ${whole(percentile(arrivals, 1))} ms`;
      const measure = `Beside a hostile account, ${answers.length} ${name}: slowest answer / median arrival / slowest arrival`;
      yield atMost(measure, seen, percentile(arrivals, 1) / 1000, 1, "");
    }
  } finally {
    for (const upload of uploads) upload.destroy();
    theirs.stop();
    await server.stop();
  }
}
