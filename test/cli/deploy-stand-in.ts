import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Miniflare } from "miniflare";
import { onTestFinished } from "vitest";
import { unstable_splitSqlQuery } from "wrangler";

class Refusal extends Error {
  constructor(status, code) {
    super("Refused by the stand-in");
    Object.assign(this, { status, code });
  }
}

function refuse(status, code) {
  throw new Refusal(status, code);
}

/** Enough of Cloudflare's API for wrangler to deploy to. It runs the SQL and the Worker that it is sent. */
export async function startStandIn(folder) {
  const account = { databases: [], queues: [], buckets: [], worker: undefined, crons: [], broken: undefined };
  Object.assign(account, { subdomain: "stand-in", hasR2: true, plans: ["workers_paid"], serving: undefined });
  const local = { cf: false, defaultPersistRoot: folder };
  const storage = new Miniflare({ ...local, modules: true, script: "export default {}", d1Databases: ["0", "1"] });
  const worker = () => account.worker ?? refuse(404, 10007);

  async function query(uuid, sql) {
    const database = await storage.getD1Database(String(account.databases.findIndex((d) => d.uuid === uuid)));
    return database.batch(unstable_splitSqlQuery(sql).map((statement) => database.prepare(statement)));
  }

  async function upload(request) {
    if (!account.subdomain) refuse(403, 10063);
    const form = await request.formData();
    const metadata = JSON.parse(form.get("metadata"));
    const isKept = ({ type, name }) =>
      metadata.keep_bindings?.includes(type) && !metadata.bindings.some((binding) => binding.name === name);
    const bindings = [...metadata.bindings, ...(account.worker?.bindings.filter(isKept) ?? [])];
    account.worker = { ...metadata, bindings, form, tag: metadata.migrations?.new_tag ?? account.worker?.tag };
    return { id: randomUUID(), deployment_id: randomUUID(), startup_time_ms: 1, resources: { script: {} } };
  }

  /** Answers from the uploaded Worker, or from `account.serving` if an earlier upload still has the traffic. */
  async function health() {
    const { form, bindings, main_module, compatibility_date, compatibility_flags } = account.serving ?? worker();
    const named = (type, value) =>
      Object.fromEntries(bindings.filter((b) => b.type.endsWith(type)).map((b) => [b.name, value(b)]));
    const files = [main_module, ...[...form.keys()].filter((name) => ![main_module, "metadata"].includes(name))];
    const modules = await Promise.all(
      files.map(async (name) => ({
        type: name === main_module ? "ESModule" : "Text",
        path: join(folder, name),
        contents: await form.get(name).text(),
      })),
    );
    const running = new Miniflare({
      ...local,
      modules,
      modulesRoot: folder,
      compatibilityDate: compatibility_date,
      compatibilityFlags: compatibility_flags,
      bindings: named("_text", ({ text }) => text),
      d1Databases: named("d1", ({ id }) => String(account.databases.findIndex(({ uuid }) => uuid === id))),
      r2Buckets: named("r2_bucket", ({ bucket_name }) => bucket_name),
      queueProducers: named("queue", ({ queue_name }) => queue_name),
      durableObjects: named("object_namespace", ({ class_name }) => ({ className: class_name, useSQLite: true })),
    });
    const response = await running.dispatchFetch("http://deployed.test/health");
    return new Response(await response.text().finally(() => running.dispose()), response);
  }

  const add = (list, item) => list[list.push(item) - 1];
  const routes = {
    "GET /health": health,
    "GET ": () => ({ id: "test", name: "Acme Ltd" }),
    "GET /subscriptions": () => account.plans?.map((id) => ({ rate_plan: { id } })) ?? refuse(403, 10000),
    "GET /d1/database": (_, { searchParams }) => (searchParams.get("page") === "1" ? account.databases : []),
    "POST /d1/database": async (request) => add(account.databases, { uuid: randomUUID(), ...(await request.json()) }),
    "POST /d1/database/([^/]+)/query": async (request, _, uuid) => query(uuid, (await request.json()).sql),
    "GET /queues": (_, { searchParams }) =>
      account.queues.filter(({ queue_name }) => searchParams.getAll("name").includes(queue_name)),
    "POST /queues": async (request) =>
      add(account.queues, {
        queue_id: String(account.queues.length),
        producers: [],
        consumers: [],
        ...(await request.json()),
      }),
    "(?:POST|PUT) /queues/(\\d+)/consumers.*": async (request, _, id) => {
      account.queues[id].consumers = [{ consumer_id: "one", script: "hookline", ...(await request.json()) }];
      return {};
    },
    "GET /r2/buckets": () => ({ buckets: account.buckets }),
    "GET /r2/buckets/(.+)": (_, __, name) => account.buckets.find((b) => b.name === name) ?? refuse(404, 10006),
    "POST /r2/buckets": async (request) => add(account.buckets, await request.json()),
    "GET /workers/subdomain": () => ({ subdomain: account.subdomain ?? refuse(404, 10007) }),
    "GET /workers/scripts": () => (account.worker ? [{ id: "hookline", migration_tag: worker().tag }] : []),
    "GET /workers/services/hookline": () => ({ default_environment: { script: { migration_tag: worker().tag } } }),
    "GET /workers/scripts/hookline/secrets": () =>
      worker().bindings.flatMap(({ type, name }) => (type === "secret_text" ? [{ type, name }] : [])),
    "GET /workers/scripts/hookline/settings": () => ({ bindings: worker().bindings }),
    "GET /workers/scripts/hookline/deployments": () => worker() && { deployments: [] },
    "POST /workers/scripts/hookline/assets-upload-session": () => ({ jwt: "uploaded", buckets: [] }),
    "PUT /workers/scripts/hookline": upload,
    "POST /workers/scripts/hookline/versions": upload,
    "PUT /workers/scripts/hookline/schedules": async (request) => {
      account.crons = await request.json();
      return {};
    },
    "\\w+ /workers/scripts/hookline/(?:subdomain|deployments|script-settings)": () => ({
      enabled: true,
      previews_enabled: true,
    }),
  };

  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, "http://stand-in.test");
    const call = `${incoming.method} ${url.pathname.replace("/accounts/test", "")}`;
    const request = new Response(await buffer(incoming), {
      headers: { "content-type": incoming.headers["content-type"] },
    });
    try {
      if (account.broken === call) refuse(403, 10001);
      if (call.includes(" /r2/") && !account.hasR2) refuse(403, 10042);
      if (account.forbidden === call || (call !== "GET /health" && !incoming.headers.authorization)) refuse(403, 10000);
      const pattern = Object.keys(routes).find((route) => new RegExp(`^${route}$`).test(call)) ?? refuse(400, 7003);
      const result = await routes[pattern](request, url, ...new RegExp(pattern).exec(call).slice(1));
      if (result instanceof Response) {
        const headers = [...result.headers].filter(([name]) => name.startsWith("hookline-"));
        return response.writeHead(result.status, Object.fromEntries(headers)).end(await result.text());
      }
      response.end(JSON.stringify({ success: true, errors: [], messages: [], result }));
    } catch ({ status = 400, code, message }) {
      response
        .writeHead(status)
        .end(JSON.stringify({ success: false, errors: [{ code, message: `${call}: ${message}` }] }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close();
    await storage.dispose();
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    CLOUDFLARE_API_BASE_URL: url,
    CLOUDFLARE_API_TOKEN: "stand-in",
    CLOUDFLARE_ACCOUNT_ID: "test",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    XDG_CONFIG_HOME: folder,
  };
  const setting = (name) => account.worker.bindings.find((binding) => binding.name === name)?.text;
  return { account, url, env, query, setting };
}
