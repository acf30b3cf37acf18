import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ApiError, ArgumentError, ConnectionError, createClient } from "../../src/client/index.ts";
import { startHookline } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

const EXACT = '{"b":1,"2":0,"n":9007199254740993,"f":1.10,"e":"\\u001B"}';

describe("against Hookline", () => {
  let server;
  let hookline;
  beforeAll(async () => {
    server = await startHookline({ workers: [await workerThatUsesTheClient()] });
    hookline = createClient({ url: `${server.url}/`, token: server.token });
  });
  afterAll(() => server.stop());

  const newProject = async () => (await hookline.projects.create({ envelope: "none" })).id;
  const bodyOf = async ({ id }) => Buffer.from(await hookline.messages.body(id)).toString();

  test("a payload goes as a value or as exact text", async () => {
    const project = await newProject();
    const receipts = [
      await hookline.publish(project, { type: "a", payload_text: EXACT }),
      await hookline.callbacks.send({ webhook_url: `${server.url}/health`, body_text: EXACT }),
      ...(await hookline.publishBatch([
        { project, type: "a", payload_text: EXACT },
        { project, type: "a", payload: EXACT },
      ])),
    ];
    expect(await Promise.all(receipts.map(bodyOf))).toEqual([EXACT, EXACT, EXACT, JSON.stringify(EXACT)]);
    expect(await bodyOf(await hookline.publishAccountEvent({ type: "a", payload_text: EXACT }))).toContain(EXACT);
    const smuggled = hookline.publish(project, { type: "a", payload_text: '1,"type":"b"' });
    await expect(smuggled).rejects.toThrow(ArgumentError);
  });

  test("a list goes through every page, and fetches only those that are read", async () => {
    const project = await newProject();
    const receipts = await hookline.publishBatch(Array(7).fill({ project, type: "a", payload: 1 }));
    let calls = 0;
    const counting = createClient({ ...server, fetch: (...args) => ++calls && fetch(...args) });
    const ids = [];
    for await (const { id } of counting.messages.list({ project, limit: 3 })) ids.push(id);
    expect([ids.sort(), calls]).toEqual([receipts.map(({ id }) => id).sort(), 3]);
    for await (const _ of counting.messages.list({ project, limit: 3 })) break;
    expect(calls).toBe(4);
  });

  test("a refusal has its code and field, and an id stays one segment of the path", async () => {
    const error = await hookline.publish(await newProject(), { type: "a b", payload: 1 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({
      status: 422,
      code: "request.invalid",
      field: "type",
      request_id: expect.any(String),
    });
    await hookline.eventTypes.put("a/b", { description: "Slashed" });
    expect(await hookline.eventTypes.get("a/b")).toMatchObject({ description: "Slashed" });
    expect(await hookline.eventTypes.delete("a/b")).toBeUndefined();
    await expect(hookline.projects.get("..")).rejects.toThrow(ArgumentError);
  });

  test("a publish whose answer is lost is repeated, and stored once", async () => {
    const project = await newProject();
    let calls = 0;
    async function losingEveryOther(...args) {
      const response = await fetch(...args);
      if (calls++ % 2 === 0) throw new Error("lost");
      return response;
    }
    const lossy = createClient({ ...server, fetch: losingEveryOther });
    await lossy.publish(project, { type: "a", payload: 1 });
    await lossy.publishBatch(Array(2).fill({ project, type: "a", payload: 1 }));
    expect([calls, (await hookline.messages.list({ project }).page()).data.length]).toEqual([4, 3]);
  });

  test("it acts as another account", async () => {
    const { id } = await hookline.accounts.create({});
    expect(await createClient({ ...server, account: id }).me()).toMatchObject({ account_id: id });
  });

  test("it runs in a Worker with no Node.js compatibility", async () => {
    const worker = await server.miniflare.getWorker("app");
    const body = JSON.stringify({ url: server.url, token: server.token, project: await newProject() });
    const receipt = await (await worker.fetch("http://app/", { method: "POST", body })).json();
    expect(await bodyOf(receipt)).toBe("1.10");
  });
});

async function workerThatUsesTheClient() {
  const { build } = await import("esbuild");
  const contents = `import { createClient } from "../../src/client/index.ts";
    export default { async fetch(request) {
      const { project, ...server } = await request.json();
      return Response.json(await createClient(server).publish(project, { type: "a", payload_text: "1.10" }));
    } };`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles, metafile } = await build({ stdin, bundle: true, format: "esm", write: false, metafile: true });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith("src/client/"))).toEqual(["<stdin>"]);
  return { name: "app", modules: true, script: outputFiles[0].text, compatibilityDate: "2026-04-26" };
}

async function clientOf(respond, options) {
  const api = await receive(respond);
  return { api, hookline: createClient({ url: api.url, token: "t", ...options }) };
}

test("only what is safe to repeat is repeated", async () => {
  const { api, hookline } = await clientOf(() => 502, { retries: 1 });
  const calls = [
    hookline.projects.get("read"),
    hookline.publish("keyed", { type: "a", payload: 1 }, { idempotency_key: "mine" }),
    hookline.projects.create(),
    hookline.messages.retry("m"),
    hookline.endpoints.rotateSecret("e"),
    hookline.endpoints.update("e", { secret: "s" }),
    hookline.sources.delete("s"),
  ];
  await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ code: "unexpected", status: 502 })));
  expect(api.requests).toHaveLength(calls.length + 5);
  expect(api.at("/v1/projects/read")).toHaveLength(2);
  expect([...api.at("/v1/endpoints/e"), ...api.at("/v1/sources/s")]).toHaveLength(2);
  expect(api.at("/v1/projects/keyed/messages").map(({ headers }) => headers["idempotency-key"])).toEqual([
    "mine",
    "mine",
  ]);
  await expect(hookline.request("DELETE", "/v1/sources/s", { idempotency_key: "k" })).rejects.toThrow(ArgumentError);
});

test("Retry-After is waited out, unless it is too long to wait", async () => {
  const waits = ["1", "3600"];
  const { api, hookline } = await clientOf(
    (_, response) => void response.writeHead(429, { "retry-after": waits.shift() }).end(),
  );
  await expect(hookline.me()).rejects.toMatchObject({ status: 429 });
  expect(api.requests).toHaveLength(2);
  expect(api.requests[1].at - api.requests[0].at).toBeGreaterThanOrEqual(990);
});

test("a body that never ends is a timeout, and an abort is the caller's own", async () => {
  const stop = new AbortController();
  const { api, hookline } = await clientOf((_, response) => void response.write("{"));
  const error = await hookline.me(undefined, { timeout: 0.2, retries: 0 }).catch((thrown) => thrown);
  expect([error instanceof ConnectionError, error.code]).toEqual([true, "timeout"]);
  api.respond = () => void stop.abort(new Error("enough"));
  await expect(hookline.me(undefined, { signal: stop.signal })).rejects.toThrow("enough");
});

test("a redirect is not followed, and a bad token is not quoted", async () => {
  const { api, hookline } = await clientOf((_, response) => void response.writeHead(307, { location: "/there" }).end());
  await expect(hookline.me()).rejects.toThrow("a redirect");
  expect(api.requests).toHaveLength(1);
  expect(() => createClient({ url: api.url, token: "a\nb" })).toThrow("The token must be one line of ASCII text.");
  expect(() => createClient({ url: undefined, token: "t" })).toThrow(ArgumentError);
});

test("every route of the API has a method", () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  const source = read("../../src/client/hookline.ts");
  const missing = Object.keys(JSON.parse(read("../../docs/openapi.json")).paths).filter(
    (path) => !source.includes(`"${path}"`),
  );
  expect(missing.sort()).toEqual(["/metrics", "/v1/listeners/{id}/socket"]);
});
