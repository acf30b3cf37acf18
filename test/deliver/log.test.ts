import { describe, expect, test } from "vitest";
import { idsOf, range, useHookline } from "../support/controlled.ts";

const hookline = useHookline();

describe("paging over twice the page size made in one millisecond, while more arrive", () => {
  const inProject = (project) => `/v1/projects/${project.id}/endpoints?`;
  test.each([
    ["messages", (project) => `/v1/messages?project=${project.id}&`, (project) => hookline.publish(project)],
    ["endpoints", inProject, (project) => hookline.endpoint(project, { url: "https://hooks.example.com/" })],
    ["projects", () => "/v1/projects?", () => hookline.project()],
  ])("%s have no gap, no repeat and no cursor to an empty page", async (name, list, create) => {
    await hookline.set({ frozenAt: await hookline.now() });
    const project = await hookline.project();
    const made = name === "projects" ? [project] : [];
    while (made.length < 20) made.push(await create(project));
    expect(new Set(made.map(({ created_at }) => created_at)).size).toBe(1);

    const first = await hookline.api.get(`${list(project)}limit=10`);
    await Promise.all(range(5).map(() => create(project)));
    const second = await hookline.api.get(`${list(project)}limit=10&cursor=${first.next_cursor}`);
    expect(idsOf([...first.data, ...second.data])).toEqual(idsOf(made).reverse());
    expect(second.next_cursor).toBeNull();
  });
});

test("each filter finds its messages, alone and together", async () => {
  const { project, path } = await hookline.setup({
    project: { uid: "filtered", policy: { retry_schedule: [] } },
    respond: ({ text }) => (text.includes("bad") ? 500 : 200),
  });
  const first = await hookline.publish(project, { type: "good", event_id: "one" });
  await hookline.advance(10);
  const second = await hookline.publish(project, { type: "bad" });
  await hookline.advance(10);
  const third = await hookline.publish(project, { type: "good", deliver_at: new Date(Date.now() + 86_400_000) });
  await hookline.advance(10);
  const tested = { id: (await hookline.api.post(`${path}/test`)).message_id };
  await hookline.publish(await hookline.project(), { type: "good", event_id: "one" });
  await hookline.shows(`${path}/deliveries`, {
    data: ["succeeded", "pending", "exhausted", "succeeded"].map((status) => ({ status })),
  });

  const withOffset = new Date(Date.parse(second.created_at) + 7_200_000).toISOString().replace("Z", "+02:00");
  for (const [query, expected] of [
    ["", [tested, third, second, first]],
    ["type=good", [third, first]],
    ["origin=test", [tested]],
    ["event_id=one", [first]],
    ["status=exhausted", [second]],
    ["status=pending", [third]],
    ["status=succeeded&origin=api", [first]],
    ["status=exhausted&type=good", []],
    ["source=src_none", []],
    [`since=${withOffset}`, [tested, third, second]],
    [`until=${second.created_at}`, [second, first]],
  ]) {
    expect(idsOf(await hookline.listAll(`/v1/messages?project=filtered&limit=1&${query}`)), query).toEqual(
      idsOf(expected),
    );
  }
  await hookline.shows(`${path}/deliveries?status=exhausted`, { data: [{ message_id: second.id, attempt_count: 1 }] });
});

test("a bad query names its parameter", async () => {
  for (const query of [
    "limit=251",
    "status=done",
    "cursor=x",
    "since=today",
    "typ=a",
    "until=2020-01-01T00:00:00Z&since=2021-01-01T00:00:00Z",
  ]) {
    expect((await hookline.refuses(422, "GET", `/v1/messages?${query}`)).field).toBe(query.split("=")[0]);
  }
});

test("a message's attempts page without a gap, and its id cannot be guessed from its time", async () => {
  const { project } = await hookline.setup({ respond: () => 500, policy: { retry_schedule: Array(11).fill(0) } });
  const message = await hookline.publish(project);
  await hookline.delivery(message, { status: "exhausted" });
  const attempts = await hookline.listAll(`/v1/messages/${message.id}/attempts?limit=5`);
  expect(attempts.map(({ number }) => number)).toEqual(range(12).map((index) => 12 - index));
  expect(new Set(idsOf(attempts)).size).toBe(12);
  await hookline.refuses(404, "GET", `/v1/messages/${message.id.slice(0, -20)}${"0".repeat(20)}`);
});

describe("accounts", () => {
  test("a key acts as its account, as the admin token does with X-Account, and sees no other's", async () => {
    const { project, path } = await hookline.setup({ project: { uid: "shared" } });
    const message = await hookline.publish(project);
    const account = await hookline.api.post("/v1/accounts", { name: "Second" });
    const theirs = hookline.as(account.api_key);
    const { id } = await theirs.post("/v1/projects", { uid: "shared" });
    expect(await hookline.api.get("/v1/projects/shared", undefined, { "x-account": account.id })).toMatchObject({ id });
    expect((await theirs.request("POST", "/v1/projects", { uid: "shared" })).status).toBe(409);
    for (const other of [path, `/v1/projects/${project.id}`, `/v1/messages/${message.id}/body`]) {
      expect((await theirs.request("GET", other)).status).toBe(404);
    }
    expect((await theirs.get("/v1/messages")).data).toEqual([]);
  });

  test("a publish-only key is stored hashed, only publishes, and stops when revoked", async () => {
    const project = await hookline.project();
    const { id, key } = await hookline.api.post("/v1/api-keys", { scope: "publish" });
    const publish = () =>
      hookline.as(key).request("POST", `/v1/projects/${project.id}/messages`, { type: "a", payload: 1 });
    expect((await publish()).status).toBe(202);
    expect((await hookline.as(key).request("GET", "/v1/messages")).status).toBe(403);
    const kept = [await hookline.sql("select * from api_keys"), await hookline.api.get("/v1/api-keys")];
    expect(JSON.stringify(kept)).not.toContain(key.slice(-48));
    await hookline.api.delete(`/v1/api-keys/${id}`);
    expect((await publish()).status).toBe(401);
  });

  test("a key revoked through another isolate stops within five seconds", async () => {
    const { id, key } = await hookline.api.post("/v1/api-keys");
    await hookline.as(key).get("/v1/projects");
    await hookline.sql("delete from api_keys where id = ?", [id]);
    await hookline.advance(5);
    expect((await hookline.as(key).request("GET", "/v1/projects")).status).toBe(401);
  });
});
