import { describe, expect, test } from "vitest";
import { idsOf, range, useHookline, verifies } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

const hookline = useHookline();
const [MINUTE, HOUR] = [60, 3600];
const endOf = (attempt) => Date.parse(attempt.started_at) + attempt.duration_ms;

/** The seconds from the end of the message's latest attempt to its next. */
async function plannedWait(message, count) {
  const { next_attempt_at } = await hookline.delivery(message, { status: "pending", attempt_count: count });
  return (Date.parse(next_attempt_at) - endOf((await hookline.attempts(message)).at(-1))) / 1000;
}

test.each([
  ["standard", 0.1, [5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR]],
  ["persistent", 0, [0, 15, 2 * MINUTE, 15 * MINUTE, HOUR, ...Array(11).fill(6 * HOUR)]],
  ["brief", 0, [30, 2 * MINUTE, 10 * MINUTE, HOUR, 4 * HOUR]],
])("%s makes exactly its attempts, at their times, each signed afresh", async (policy, jitter, waits) => {
  const { project, receiver, endpoint } = await hookline.setup({ respond: () => 500, project: { policy } });
  const message = await hookline.publish(project);
  const path = `/v1/messages/${message.id}`;
  const planned = [];
  const { deliveries } = await eventually(async () => {
    const current = await hookline.api.get(path);
    const [{ status, attempt_count, next_attempt_at }] = current.deliveries;
    if (attempt_count > 0 && status === "pending" && !planned[attempt_count]) {
      planned[attempt_count] = Date.parse(next_attempt_at);
      // The last stretch is left to the real alarm.
      await hookline.advanceTo(planned[attempt_count] - 50);
    }
    expect(status).toBe("exhausted");
    return current;
  }, 50_000);
  await hookline.advance(24 * HOUR);
  await hookline.sweep();

  const attempts = await hookline.attempts(message);
  expect(deliveries[0]).toMatchObject({ attempt_count: waits.length + 1, next_attempt_at: null });
  expect(attempts.map(({ number }) => number)).toEqual(range(waits.length + 1).map((index) => index + 1));
  expect(attempts.map(({ trigger }) => trigger)).toEqual(["initial", ...waits.map(() => "retry")]);
  for (const [index, wait] of waits.entries()) {
    const startedAt = Date.parse(attempts[index + 1].started_at);
    const waited = startedAt - endOf(attempts[index]);
    expect(waited).toBeGreaterThanOrEqual(wait * (1 - jitter) * 1000 - 1);
    expect(waited).toBeLessThan(wait * (1 + jitter) * 1000 + 10_000);
    // Only a wait of nothing is over before the log can show its plan.
    if (wait === 0) continue;
    const dueAt = planned[index + 1];
    expect(Math.abs(dueAt - endOf(attempts[index]) - wait * 1000)).toBeLessThanOrEqual(wait * jitter * 1000 + 1);
    expect(startedAt).toBeGreaterThanOrEqual(dueAt);
    expect(startedAt - dueAt).toBeLessThan(10_000);
  }
  expect(idsOf(receiver.requests)).toEqual(attempts.map(() => message.id));
  for (const [index, request] of receiver.requests.entries()) {
    expect(verifies(request, endpoint)).toBe(true);
    expect(request.text).toBe(receiver.requests[0].text);
    expect(Math.abs(request.headers["webhook-timestamp"] - Date.parse(attempts[index].started_at) / 1000)).toBeLessThan(
      2,
    );
  }
});

test("jitter spreads waits both ways, within its share", async () => {
  const { project } = await hookline.setup({ respond: () => 500, policy: { retry_schedule: [1000], jitter: 0.5 } });
  const messages = await hookline.publishMany(project, 30);
  const waits = [];
  for (const message of messages) waits.push(await plannedWait(message, 1));
  expect(waits.every((wait) => wait >= 500 && wait <= 1500)).toBe(true);
  expect(Math.min(...waits)).toBeLessThan(1000);
  expect(Math.max(...waits)).toBeGreaterThan(1000);
});

test("Retry-After is honoured and capped, or ignored", async () => {
  const date = new Date((await hookline.now()) + 2 * HOUR * 1000).toUTCString();
  const cases = [
    [429, "120", 120],
    [503, "120", 120],
    [503, "10", 100],
    [429, "999999999", 10 * HOUR],
    [429, "-1", 100],
    [429, "1e99", 100],
    [429, "soon", 100],
    [429, "Thu, 01 Jan 1970 00:00:00 GMT", 100],
    [500, "120", 100],
    [429, date],
  ];
  const { project } = await hookline.setup({
    project: { envelope: "none", policy: { retry_schedule: [100], jitter: 0 } },
    respond({ text }, response) {
      const [status, value] = JSON.parse(text);
      response.writeHead(status, { "retry-after": value }).end();
    },
  });
  const messages = await Promise.all(cases.map((payload) => hookline.publish(project, { payload })));
  for (const [index, [status, value, wait]] of cases.slice(0, -1).entries()) {
    expect(await plannedWait(messages[index], 1), `${status} ${value}`).toBe(wait);
  }
  // The date becomes a wait, which starts when the outcome is stored.
  const { next_attempt_at } = await hookline.delivery(messages.at(-1), { attempt_count: 1 });
  const lateMs = Date.parse(next_attempt_at) - Date.parse(date);
  expect([lateMs >= 0, lateMs < 1000]).toEqual([true, true]);
});

test("jitter never brings Retry-After forward", async () => {
  const { project } = await hookline.setup({
    policy: { retry_schedule: [120], jitter: 1 },
    respond: (_, response) => void response.writeHead(503, { "retry-after": "120" }).end(),
  });
  for (const message of await hookline.publishMany(project, 20)) {
    expect(await plannedWait(message, 1)).toBeGreaterThanOrEqual(120);
  }
});

test("three endpoints that each fail a message once all retry", async () => {
  const receiver = await receive(({ path }) => (receiver.at(path).length === 1 ? 500 : 200));
  const project = await hookline.project({ policy: "persistent" });
  for (const n of range(3)) await hookline.endpoint(project, { url: `${receiver.url}/${n}` });
  const { id } = await hookline.publish(project);
  await hookline.shows(`/v1/messages/${id}`, { deliveries: Array(3).fill({ status: "succeeded", attempt_count: 2 }) });
  expect(receiver.requests).toHaveLength(6);
});

test("deliver_at holds a message back until its time", async () => {
  const { project, receiver } = await hookline.setup();
  const deliver_at = new Date((await hookline.now()) + 6 * 24 * HOUR * 1000).toISOString();
  const later = await hookline.publish(project, { deliver_at });
  await hookline.delivery(later, { status: "pending", next_attempt_at: deliver_at });
  await hookline.advanceTo(Date.parse(deliver_at) - HOUR * 1000);
  const past = await hookline.publish(project, { deliver_at: "2020-01-01T02:00:00+02:00" });
  await hookline.delivery(past, { status: "succeeded" });
  expect(idsOf(receiver.requests)).toEqual([past.id]);
  await hookline.advanceTo(deliver_at);
  expect(idsOf(await receiver.got(2))).toEqual([past.id, later.id]);
});

describe("when the runtime is killed", () => {
  test("a 403 for ever still gets exactly the policy's attempts, all logged", async () => {
    const { project, receiver } = await hookline.setup({ respond: () => 403, project: { policy: "brief" } });
    const message = await hookline.publish(project);
    for (const count of [1, 2]) await hookline.skipWait(message, count);
    await hookline.delivery(message, { attempt_count: 3 });
    await hookline.restart();
    for (const count of [3, 4, 5]) await hookline.skipWait(message, count);
    await hookline.delivery(message, { status: "exhausted", attempt_count: 6 });
    expect((await hookline.attempts(message)).map(({ status_code }) => status_code)).toEqual(Array(6).fill(403));
    expect(receiver.requests).toHaveLength(6);
  });

  test("waiting retries and requests in flight arrive with no new traffic and no sweep", async () => {
    const waiting = await hookline.setup({ respond: () => 500, policy: { retry_schedule: [HOUR], jitter: 0 } });
    const hanging = await hookline.setup({ respond: () => {}, policy: { timeout_seconds: 30 } });
    const retried = await hookline.publishMany(waiting.project, 20);
    await hookline.shows(`${waiting.path}/stats`, { failed: 20 });
    const cut = await hookline.publishMany(hanging.project, 3);
    await hanging.receiver.got(3);
    waiting.receiver.respond = hanging.receiver.respond = () => 200;
    await hookline.restart();
    await hookline.advance(HOUR);
    expect(idsOf((await waiting.receiver.got(40)).slice(20)).sort()).toEqual(idsOf(retried));
    expect(idsOf((await hanging.receiver.got(6, 45_000)).slice(3)).sort()).toEqual(idsOf(cut));
  });
});
