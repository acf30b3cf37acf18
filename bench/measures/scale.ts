import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { SHARDS, seqAt } from "../../src/core/message-id.ts";
import { drive, mapValues, median, medians, payload, timed } from "../load.ts";
import { startServer } from "../server.ts";
import { BATCH, hookline, nowhere } from "../systems.ts";
import { atMost, fixed } from "../table.ts";

const SIZES = { small: 10_000, large: 1_000_000 };
const STEP = 50_000;
const TYPES = 10;
const PROJECTS = 10;
const SPAN_MS = 20 * 3_600_000;

/** Writes a day's delivered messages straight into the log, since publishing a million would take minutes. */
async function seed(state, count, receiver) {
  const runtime = await startRuntime({ state, output: nowhere() });
  const product = hookline(runtime);
  const db = await runtime.miniflare.getD1Database("DB");
  const { account_id } = await product.api("GET", "/v1/me");
  const projects = [];
  while (projects.length < PROJECTS) projects.push(await product.project(receiver.urls("fast", 1)));
  const streams = projects.flatMap(({ id }) => Array.from({ length: TYPES }, (_, type) => [id, `type.${type}`]));
  await db
    .prepare(`insert into streams (id, account_id, owner_id, origin, source_id, type)
      select key, ?, value ->> 0, 'api', '', value ->> 1 from json_each(?)`)
    .bind(account_id, JSON.stringify(streams))
    .run();

  const first = seqAt(Date.now() - SPAN_MS - 60_000);
  const gap = Math.floor(SPAN_MS / count) * 128 * SHARDS;
  const targets = JSON.stringify(projects.map(({ endpoints }) => endpoints[0].id));
  const attempt = JSON.stringify({
    number: 1,
    trigger: "initial",
    url: "",
    requestHeaders: {},
    statusCode: 200,
    error: null,
    responseBody: "",
    durationMs: 1,
    startedAt: Date.now(),
  });
  for (let from = 0; from < count; from += STEP) {
    await db.batch([
      db
        .prepare(`with recursive n(i) as (select cast(?1 as integer) union all select i + 1 from n where i + 1 < ?2)
          insert into messages (seq, nonce, stream, routed, targets, event_id, scope, content_type, size, body)
          select ?3 + i * ?4, format('%020x', i), s.id, 1, json_array(?5 ->> (s.id / ${TYPES})), format('event-%08d', i),
            s.owner_id, 'application/json', length(?6), ?6
          from n cross join streams s on s.id = i % ${streams.length}`)
        .bind(from, Math.min(from + STEP, count), first, gap, targets, JSON.stringify(payload(0))),
      // One in a hundred failed, spread over every stream.
      db
        .prepare(`insert into deliveries (target, seq, stream, status, version, attempt_count, updated_at, first_attempt)
          select targets ->> 0, seq, stream, iif(cast((seq - ?1) / ?2 as integer) % 101 = 0, 'exhausted', 'succeeded'), 1, 1, 0, ?4
          from messages where seq >= ?1 + ?3 * ?2`)
        .bind(first, gap, from, attempt),
    ]);
  }
  await db.prepare("insert into marks select 'checked', max(seq) from messages").run();
  await runtime.stop();
  return { project: projects[0].id, endpoint: projects[0].endpoints[0].id };
}

const REQUESTS = {
  Publish: ({ project }) => [
    "POST",
    `/v1/projects/${project}/messages`,
    JSON.stringify({ type: "type.1", payload: payload(0) }),
  ],
  List: () => ["GET", "/v1/messages"],
  "List by project and type": ({ project }) => ["GET", `/v1/messages?project=${project}&type=type.3`],
  "List by status": () => ["GET", "/v1/messages?status=exhausted"],
  "Search by event_id": () => ["GET", "/v1/messages?event_id=event-00004321"],
  "An endpoint's stats": ({ endpoint }) => ["GET", `/v1/endpoints/${endpoint}/stats`],
};

export async function* largeLog({ directory, receiver }) {
  const installs = {};
  try {
    for (const [size, count] of Object.entries(SIZES)) {
      const state = join(directory, size);
      const ids = await seed(state, count, receiver);
      const server = await startServer({ state });
      installs[size] = { ids, server, product: hookline(server) };
    }
    for (const [name, requestFor] of Object.entries(REQUESTS)) {
      const measure = async ({ product, ids }) => {
        const times = [];
        while (times.length < 50) times.push(await timed(() => product.raw(...requestFor(ids))));
        return median(times);
      };
      const { small, large } = await medians(mapValues(installs, (install) => () => measure(install)));
      yield atMost(`${name}: 1,000,000 logged / 10,000`, `${fixed(large)} / ${fixed(small)} ms`, large / small, 1.5);
    }
  } finally {
    for (const { server } of Object.values(installs)) await server.stop();
  }
}

const TIMED = 900;

/** Both backlogs build up behind a receiver that does not answer, and the first deliveries after it does are timed. */
export async function* largeBacklog({ product, receiver }) {
  const fields = { policy: { timeout_seconds: 30 } };
  const timeSending = async (project, messages, rounds) => {
    const open = receiver.shutGate();
    await drive(messages / BATCH, project.sendBatch, 8);
    const stats = `/v1/endpoints/${project.endpoints[0].id}/stats`;
    while ((await product.api("GET", stats)).backlog < messages) await setTimeout(200);
    await setTimeout(2000);
    const times = [await receiver.time(TIMED, open)];
    while (times.length < rounds) times.push(await receiver.time(TIMED, () => {}));
    await product.api("DELETE", `/v1/endpoints/${project.endpoints[0].id}`);
    return times;
  };
  const project = () => product.project(receiver.urls("gate", 1), fields);
  const small = [];
  while (small.length < 3) small.push(...(await timeSending(await project(), 1000, 1)));
  const large = await timeSending(await project(), 100_000, 3);
  const seen = `${fixed(median(large), 0)} / ${fixed(median(small), 0)} ms`;
  yield atMost(`Sending ${TIMED} from a backlog: of 100,000 / of 1,000`, seen, median(large) / median(small), 1.5);
}
