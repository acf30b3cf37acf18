import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";
import { commandFor, failedWith } from "./command.ts";

const hookline = useHookline();
const run = (...args) => commandFor(hookline).run(args);
const json = (...args) => commandFor(hookline).json(args);
const REVERSED = "\u202eevil";

test("a project's uid and metadata are set, changed key by key, and shown as text", async () => {
  await json("projects", "create", "shop", "--metadata", "plan=free", "--metadata", "trial=a=b");
  const changes = ["--uid", "store", "--metadata", "plan=", "--metadata", `note=${REVERSED}\nmore`];
  const changed = await json("projects", "update", "shop", ...changes);
  expect([changed.uid, changed.metadata]).toEqual(["store", { trial: "a=b", note: `${REVERSED}\nmore` }]);
  for (const { stdout } of await Promise.all([run("projects"), run("projects", "get", "store")])) {
    expect(stdout).toContain('{"trial":"a=b","note":"\\u202eevil\\nmore"}');
  }
  expect(await run("projects", "update", "store")).toMatchObject(failedWith(2, "something to change"));
  expect(await run("projects", "update", "store", "--metadata", "plan")).toMatchObject(failedWith(2, "KEY=VALUE"));
});

test("a policy with a shorter retention leaves the project's as it is", async () => {
  const { id } = await hookline.project();
  const before = await json("projects", "create", "short", "--policy", "brief");
  expect(before.effective_policy.retention_days).toBeLessThan(30);
  const { effective_policy } = await json("projects", "update", id, "--policy", "brief");
  expect(effective_policy).toEqual({ ...before.effective_policy, retention_days: 30 });
});

test("an endpoint has a uid and metadata, and its warnings go to standard error as text", async () => {
  const { project, receiver, endpoint: first } = await hookline.setup();
  const fields = ["--uid", "billing", "--metadata", "team=blue", "--events", `a ${REVERSED}`];
  const created = await run("endpoints", "create", receiver.url, "-p", project.id, ...fields, "--json");
  const { id, warnings } = JSON.parse(created.stdout);
  expect(warnings).toEqual([expect.stringContaining(REVERSED), expect.stringContaining(first.id)]);
  expect(created.stderr).toMatch(/^warning: "a \\u202eevil" matches .*\nwarning: .* same URL.*\n$/);
  for (const args of [
    ["update", id, "--metadata", "tier=1"],
    ["get", id],
    ["disable", id],
  ]) {
    expect(await run("endpoints", ...args)).toEqual({
      code: 0,
      stdout: expect.not.stringContaining("same URL"),
      stderr: created.stderr,
    });
  }
  const listed = await run("endpoints", "-p", project.id, "--uid", "billing");
  expect(listed.stdout).toMatch(/^ID .* UID +METADATA\n.* billing +{"team":"blue","tier":"1"}\n$/);
  expect(await json("endpoints", "update", id, "--uid", "")).toMatchObject({ uid: null, metadata: { tier: "1" } });
});

test("a source is found and triggered by its uid", async () => {
  const { id: project } = await hookline.project();
  const { id } = await json("sources", "create", "github", "-p", project, "--uid", "old", "--secret", "s");
  expect(await run("sources", "create", "github", "-p", project, "--uid", "old")).toMatchObject(failedWith(1, "uid"));
  await json("sources", "update", id, "--uid", "repo");
  await hookline.api.post(`/v1/projects/${project}/sources`, { provider: "github" });
  expect((await run("sources", "--uid", "repo")).stdout).toMatch(new RegExp(`^ID .* UID\n${id} .* repo\n$`));
  expect(await json("trigger", "repo")).toMatchObject({ source_id: id });
});

test("an endpoint with headers moves to another origin once they are given again or cleared", async () => {
  const { endpoint, receiver } = await hookline.setup({ custom_headers: { "X-Key": "old" } });
  const other = await receive();
  const move = (url, ...flags) => run("endpoints", "update", endpoint.id, "--target", url, ...flags);
  expect(await move(other.url)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/X-Key.*\n.*-H .*--clear-headers/i),
  });
  expect(await move(other.url, "-H", "X-Key: new")).toMatchObject({ code: 0 });
  await json("endpoints", "test", endpoint.id);
  expect(await move(receiver.url, "--clear-headers")).toMatchObject({ code: 0 });
  await json("endpoints", "test", endpoint.id);
  expect([other, receiver].map(({ requests }) => requests[0].headers["x-key"])).toEqual(["new", undefined]);
});

test("the log, tail and listen take the same patterns as an endpoint", async () => {
  const project = await hookline.project();
  const source = await hookline.api.post(`/v1/projects/${project.id}/sources`, { provider: "github", secret: "s" });
  const start = (...args) => commandFor(hookline).start([...args, "-p", project.id, "--json"]);
  const listening = start("listen", "--events", "orders/*,issues");
  const tail = start("tail", "--type", "issues", "--since", "1h");
  await eventually(() => expect(listening.records()).toHaveLength(1));
  for (const type of ["other", "issues.published"]) await hookline.publish(project, { type });
  const order = await hookline.publish(project, { type: "orders.create" });
  const issue = await json("trigger", source.id, "issues.opened");
  const typesIn = (records) => records.flatMap(({ type }) => type ?? []).sort();
  const heard = () => new Set(listening.records().flatMap(({ message_id }) => message_id ?? []));
  await eventually(() => expect(heard()).toEqual(new Set([order.id, issue.message_id])));
  await eventually(() => expect(typesIn(tail.records())).toEqual(["issues.opened"]));
  expect(typesIn(await json("messages", "-p", project.id, "--type", "orders/*"))).toEqual(["orders.create"]);
  expect(listening.stderr).toBe("");
});
