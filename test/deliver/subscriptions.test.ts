import { expect, test } from "vitest";
import { relay } from "../relay/senders.ts";
import { range, useHookline } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

const hookline = useHookline();

/** Each pattern must take just its types, as a subscription and as a search of the log. */
async function expectMatches(project, fields, send, types, expected) {
  const endpoints = {};
  const { url } = await receive();
  for (const pattern of Object.keys(expected)) {
    endpoints[pattern] = await hookline.endpoint(project, { ...fields, url, event_types: [pattern] });
  }
  for (const type of types) await send(type);
  const typesAt = async (path) => (await hookline.api.get(path)).data.map(({ type }) => type).reverse();
  for (const [pattern, taken] of Object.entries(expected)) {
    await eventually(async () =>
      expect(await typesAt(`/v1/endpoints/${endpoints[pattern].id}/deliveries`), pattern).toEqual(taken),
    );
    expect(await typesAt(`/v1/messages?project=${project.id}&type=${encodeURIComponent(pattern)}`), pattern).toEqual(
      taken,
    );
  }
}

test("a slash and a colon separate as a dot does", async () => {
  const project = await hookline.project();
  const below = ["orders/create", "orders.paid", "orders:line:added"];
  const types = ["orders", "ordersx/create", ...below];
  await expectMatches(project, {}, (type) => hookline.publish(project, { type }), types, {
    "*": types,
    "orders/*": below,
    "orders.*": below,
    "orders:*": below,
    "orders.create": ["orders/create"],
    orders: ["orders"],
  });
});

test("for relayed events, a name and its wildcard each take it and all below it", async () => {
  const { project, source, push } = await relay(hookline);
  const send = (type) => push(JSON.stringify({ action: type.split(".")[1] }), { event: type.split(".")[0] });
  await expectMatches(
    project,
    { sources: [source.id] },
    send,
    ["push", "pull_request.opened", "pull_request_review.edited"],
    {
      push: ["push"],
      "push.*": ["push"],
      pull_request: ["pull_request.opened"],
      "pull_request/*": ["pull_request.opened"],
      "pull_request.opened": ["pull_request.opened"],
    },
  );
});

test("subscriptions have a size, and the widest project that it allows is routed whole", async () => {
  const [project, receiver] = [await hookline.project(), await receive()];
  const path = `/v1/projects/${project.id}/endpoints`;
  const wide = (count) => ({
    url: receiver.url,
    event_types: [...range(count).map((n) => `${n}`.padEnd(255, "x")), "a.b"],
  });
  expect(await hookline.refuses(422, "POST", path, wide(499))).toMatchObject({
    field: "event_types",
    message: expect.stringContaining("32 KiB"),
  });

  const answers = await Promise.all(range(40).map(() => hookline.api.request("POST", path, wide(120))));
  const made = answers.filter(({ status }) => status === 201).map(({ body }) => body);
  expect(made).toHaveLength(33);
  for (const { body } of answers.filter(({ status }) => status !== 201)) expect(body.error.message).toContain("1 MiB");
  const small = await hookline.api.post(path, wide(0));
  await hookline.refuses(422, "PATCH", `/v1/endpoints/${small.id}`, wide(120));
  await hookline.api.patch(`/v1/endpoints/${made[0].id}`, wide(119));

  const { id } = await hookline.publish(project);
  await hookline.shows(`/v1/messages/${id}`, { delivery_counts: { succeeded: 34 } });
});

test("a wide project's messages wait for their own router, and keep no other's waiting", async () => {
  const [wide, narrow] = [await hookline.setup(), await hookline.setup()];
  for (const _ of range(29)) await hookline.endpoint(wide.project, { url: wide.receiver.url });
  await hookline.fail({ binding: "ROUTER", effect: "drop" });
  const messages = [wide, narrow].map(({ project }) => ({ project: project.id, type: "a", payload: 1 }));
  await hookline.api.post("/v1/messages/batch", { messages });
  await narrow.receiver.got(1);
  await hookline.faultsFired();
  expect(wide.receiver.requests).toEqual([]);
  await hookline.heal();
  await hookline.advance(60);
  await hookline.sweep();
  await wide.receiver.got(30);
});
