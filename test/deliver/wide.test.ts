import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { idsOf, useHookline, verifies } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

const hookline = useHookline();

/** An endpoint with a backlog, whose receiver takes a tenth of a second, and longer while `load.gate` is pending. */
async function withBacklog(count, fields = {}) {
  const load = { inFlight: 0, peak: 0, gate: null, status: 200, failed: 0 };
  async function respond() {
    load.peak = Math.max(load.peak, ++load.inFlight);
    await delay(100);
    await load.gate;
    load.inFlight--;
    load.failed += Number(load.status !== 200);
    return load.status;
  }
  const made = await hookline.setup({ respond, max_concurrency: 20, ...fields });
  return { ...made, load, messages: await hookline.publishMany(made.project, count) };
}

/** Waits until senders are at work, and has the receiver hold what it gets from then on. Gives the way to end that. */
async function holdWhenWide(load) {
  await eventually(() => expect(load.inFlight).toBeGreaterThan(10));
  let release = null;
  load.gate = new Promise((resolve) => (release = resolve));
  return release;
}
const counts = (path, expected) => hookline.shows(`${path}/stats`, expected);

test("a backlog widens to max_concurrency and no further, and each message arrives once, signed and logged", async () => {
  const { receiver, endpoint, messages, load, path } = await withBacklog(600);
  await receiver.got(600);
  await counts(path, { succeeded: 600 });
  expect(idsOf(receiver.requests).sort()).toEqual(idsOf(messages));
  expect(receiver.requests.filter((request) => !verifies(request, endpoint))).toEqual([]);
  expect([load.peak > 10, load.peak <= 20]).toEqual([true, true]);
  expect(await hookline.attempts(messages.at(-1))).toMatchObject([{ status_code: 200, url: receiver.url }]);
});

test("a max_concurrency under five holds too", async () => {
  const { receiver, load } = await withBacklog(20, { max_concurrency: 2 });
  await receiver.got(20);
  expect(load.peak).toBe(2);
});

test("a pause holds all that was not yet with the receiver", async () => {
  const { receiver, load, path } = await withBacklog(600);
  const release = await holdWhenWide(load);
  await hookline.api.patch(path, { is_active: false });
  const sent = receiver.requests.length;
  release();
  await counts(path, { succeeded: sent, held: 600 - sent });
  expect(receiver.requests).toHaveLength(sent);
});

test("a new URL starts at five again", async () => {
  const { load, path } = await withBacklog(600);
  await eventually(() => expect(load.inFlight).toBeGreaterThan(10));
  const next = await receive(() => {});
  await hookline.api.patch(path, { url: next.url });
  await next.got(5);
  // By the time of this answer, all that was given to senders has started.
  await hookline.api.patch(path, { is_active: false });
  expect(next.requests).toHaveLength(5);
});

test("senders use a new URL and a new secret as soon as the change is answered", async () => {
  const { receiver, load, path } = await withBacklog(600);
  const release = await holdWhenWide(load);
  await hookline.api.patch(path, { url: `${receiver.url}/new` });
  const endpoint = await hookline.api.post(`${path}/rotate-secret`, { overlap_seconds: 0 });
  const sent = receiver.requests.length;
  release();
  const later = (await receiver.got(600)).slice(sent);
  expect(later.filter((request) => request.path !== "/new" || !verifies(request, endpoint))).toEqual([]);
});

test("failures that come through senders are retried", async () => {
  const policy = { retry_schedule: [600], jitter: 0 };
  const { receiver, load, path } = await withBacklog(400, { policy });
  await eventually(() => expect(load.inFlight).toBeGreaterThan(10));
  load.status = 500;
  await receiver.got(400);
  await eventually(() => expect(load.inFlight).toBe(0));
  await counts(path, { succeeded: 400 - load.failed, failed: load.failed });
  load.status = 200;
  await hookline.advance(600);
  await counts(path, { succeeded: 400, exhausted: 0 });
  expect(receiver.requests).toHaveLength(400 + load.failed);
});

test("while senders cannot be reached, the object sends by itself, and no retry is spent", async () => {
  await hookline.fail({ binding: "SENDER" });
  const { receiver, messages, path } = await withBacklog(100, { policy: { retry_schedule: [] } });
  await hookline.faultsFired();
  await eventually(() => expect(receiver.requests.length).toBeGreaterThanOrEqual(80));
  await hookline.heal();
  await eventually(async () => {
    await hookline.advance(5);
    expect(new Set(idsOf(receiver.requests)).size).toBe(100);
  });
  await counts(path, { succeeded: 100, exhausted: 0 });
  expect(idsOf(receiver.requests).sort()).toEqual(idsOf(messages));
});

test("max_concurrency is 64 unless given, and from 1 to 256", async () => {
  const { endpoint, path } = await hookline.setup();
  expect(endpoint.max_concurrency).toBe(64);
  expect(await hookline.api.patch(path, { max_concurrency: 256 })).toMatchObject({ max_concurrency: 256 });
  for (const max_concurrency of [0, 257, 1.5, "8"])
    expect(JSON.stringify(await hookline.refuses(422, "PATCH", path, { max_concurrency }))).toContain(
      "max_concurrency",
    );
});
