import { expect, test } from "vitest";
import { idsOf, range, useHookline } from "../support/controlled.ts";

const hookline = useHookline();
const url = "https://receiver.example.com/";

async function setUp(fields = {}) {
  const project = await hookline.project(fields);
  const under = `/v1/projects/${project.id}`;
  const portal = async (link = {}) => hookline.as((await hookline.api.post(`${under}/portal-links`, link)).token);
  const source = (provider) => hookline.api.post(`${under}/sources`, { provider });
  return { project, under, portal, source };
}

test.for([
  ["endpoints", { url }],
  ["sources", { provider: "none", forward_to: url }],
])("a uid is unique among a project's %s, and finds one", async ([kind, fields]) => {
  const { under } = await setUp();
  const path = `${under}/${kind}`;
  const body = { ...fields, uid: "billing" };
  const racing = await Promise.all(range(3).map(() => hookline.api.request("POST", path, body)));
  expect(racing.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  expect((await hookline.api.get(`${under}/endpoints`)).data).toHaveLength(1);
  const { id } = racing.find(({ status }) => status === 201).body;
  await hookline.api.post(`${(await setUp()).under}/${kind}`, body);

  const other = await hookline.api.post(path, fields);
  expect((await hookline.refuses(409, "PATCH", `/v1/${kind}/${other.id}`, { uid: "billing" })).field).toBe("uid");
  for (const query of ["uid=billing", "search=BILL"]) {
    expect(idsOf((await hookline.api.get(`${path}?${query}`)).data)).toEqual([id]);
  }
  await hookline.api.patch(`/v1/${kind}/${id}`, { uid: null });
  expect((await hookline.api.patch(`/v1/${kind}/${other.id}`, { uid: "billing" })).uid).toBe("billing");
});

test("metadata is a small map of strings, and a portal sees none of the project's", async () => {
  const { project, under, portal } = await setUp({ metadata: { plan: "enterprise" } });
  const endpoint = await hookline.endpoint(project, { url, metadata: { constructor: "é\n", team: "" } });
  for (const path of [under, `/v1/endpoints/${endpoint.id}`]) {
    const many = Object.fromEntries(range(51).map((n) => [`n${n}`, ""]));
    for (const metadata of [
      { a: 1 },
      { "": "a" },
      { a: "é".repeat(2100) },
      many,
      [],
      JSON.parse('{"__proto__":"a"}'),
    ]) {
      expect((await hookline.refuses(422, "PATCH", path, { metadata })).field).toMatch(/^metadata/);
    }
  }
  expect((await hookline.api.patch(under, { name: "Kept" })).metadata).toEqual({ plan: "enterprise" });
  const customer = await portal();
  const seen = [await customer.get("/v1/me"), await customer.get("/v1/endpoints")];
  expect(JSON.stringify(seen)).not.toContain("enterprise");
  expect(seen[1].data[0].metadata).toEqual({ constructor: "é\n", team: "" });
  expect((await hookline.api.patch(under, { metadata: {} })).metadata).toEqual({});
});

const mentioning = (...texts) => texts.map((text) => expect.stringContaining(text));

test("a pattern is warned of if it matches nothing in the catalogue, once there is one", async () => {
  const account = await hookline.api.post("/v1/accounts", {});
  const api = hookline.as(account.api_key);
  await api.post("/v1/projects", { uid: "p" });
  const good = ["*", "invoice.*", "invoice/line/*", "invoice:line.added", "orders.create"];
  const bad = ["invoice", "invoice.line.added.*", "invoce.*", "a.b c.d"];
  const { id, warnings } = await api.post("/v1/projects/p/endpoints", { url, event_types: [...good, ...bad] });
  expect(warnings).toEqual(mentioning('"a.b c.d"'));
  for (const type of ["invoice.line.added", "orders%2Fcreate"]) await api.put(`/v1/event-types/${type}`, {});
  expect((await api.get("/v1/endpoints")).data[0].warnings).toEqual(mentioning(...bad.map((each) => `"${each}"`)));
  const many = await api.patch(`/v1/endpoints/${id}`, { event_types: range(400).map((n) => `t${n}`) });
  expect(many.warnings).toHaveLength(6);
});

test("a relayed pattern is warned of by its providers' types, and so is a deleted source", async () => {
  const { project, source } = await setUp();
  const [github, open] = [await source("github"), await source("none")];
  const event_types = ["push", "push.*", "issues.opened", "pull-request"];
  const endpoint = await hookline.endpoint(project, { url, event_types, sources: [github.id, open.id] });
  expect(endpoint.warnings).toEqual([]);
  await hookline.api.delete(`/v1/sources/${open.id}`);
  const { warnings } = await hookline.api.get(`/v1/endpoints/${endpoint.id}`);
  expect(warnings).toEqual(mentioning(open.id, '"pull-request" matches no type that GitHub'));
});

test("a repeated URL is warned of, but only by way of endpoints that the caller may see", async () => {
  const { project, under, portal, source } = await setUp();
  await hookline.endpoint((await setUp()).project, { url });
  const hidden = await hookline.endpoint(project, { url, uid: "relay", sources: [(await source("none")).id] });
  expect(hidden.warnings).toEqual([]);
  const customer = await portal();
  const own = await customer.post(`${under}/endpoints`, { url: "https://RECEIVER.example.com" });
  expect(own.warnings).toEqual([]);
  expect((await hookline.api.get(`/v1/endpoints/${own.id}`)).warnings).toEqual(mentioning(hidden.id));
  const clash = await customer.request("PATCH", `/v1/endpoints/${own.id}`, { uid: "relay" });
  expect([clash.status, clash.text.includes(hidden.id)]).toEqual([409, false]);

  const first = await customer.post(`${under}/endpoints`, { url: `${url}?token=a` });
  const second = await customer.post(`${under}/endpoints`, { url: `${url}?token=a` });
  expect([first.warnings, second.warnings]).toEqual([[], mentioning(first.id)]);
  expect((await (await portal({ read_only: true })).get(`/v1/endpoints/${second.id}`)).warnings).toEqual([]);
});
