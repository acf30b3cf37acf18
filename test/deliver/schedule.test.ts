import { describe, expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";

const hookline = useHookline();
const schedule = (...retry_schedule) => ({ policy: { retry_schedule, jitter: 0 } });

async function failedOnce(fields) {
  const made = await hookline.setup({ respond: () => 500, ...fields });
  const message = await hookline.publish(made.project);
  await hookline.delivery(message, { attempt_count: 1 });
  const [{ started_at, duration_ms }] = await hookline.attempts(message);
  const after = (seconds) => new Date(Date.parse(started_at) + duration_ms + seconds * 1000).toISOString();
  return { ...made, message, after };
}

describe("a new retry schedule", () => {
  test("brings a waiting retry forward", async () => {
    const { message, path, receiver } = await failedOnce(schedule(3600));
    receiver.respond = () => 200;
    await hookline.api.patch(path, schedule(1));
    await hookline.delivery(message, { status: "succeeded", attempt_count: 2 });
  });

  test("puts one off, counting from the failure, also when it is the project's", async () => {
    const { message, project, after } = await failedOnce({ project: schedule(600) });
    await hookline.advance(300);
    await hookline.api.patch(`/v1/projects/${project.id}`, schedule(7200));
    await hookline.delivery(message, { attempt_count: 1, next_attempt_at: after(7200) });
  });

  test("never brings Retry-After or deliver_at forward", async () => {
    const respond = (_, response) => void response.writeHead(429, { "retry-after": "900" }).end();
    const { message, project, path, after } = await failedOnce({ ...schedule(3600), respond });
    const deliver_at = after(5000);
    const later = await hookline.publish(project, { deliver_at });
    await hookline.delivery(later, { next_attempt_at: deliver_at });
    await hookline.api.patch(path, schedule(1));
    await hookline.delivery(message, { attempt_count: 1, next_attempt_at: after(900) });
    await hookline.delivery(later, { attempt_count: 0, next_attempt_at: deliver_at });
  });

  test("with no retry left exhausts every waiting one, however many", async () => {
    const { project, path } = await hookline.setup({ respond: () => 500, ...schedule(3600) });
    await hookline.publishMany(project, 450);
    await hookline.shows(`${path}/stats`, { failed: 450 });
    await hookline.api.patch(path, schedule());
    await hookline.shows(`${path}/stats`, { failed: 450, exhausted: 450, backlog: 0 });
  });
});

describe("a warning by time", () => {
  const warningsAt = ({ receiver }) => receiver.requests.map(({ text }) => JSON.parse(text));

  test("comes on time while a retry is waiting", async () => {
    const alerts = await hookline.setup({ account_events: ["endpoint.failing"] });
    const { message, after, receiver } = await failedOnce();
    for (const count of [1, 2, 3]) await hookline.skipWait(message, count);
    await hookline.delivery(message, { attempt_count: 4 });
    await hookline.advanceTo(after(3599.5));
    await alerts.receiver.got(1);
    const [{ timestamp, payload }] = warningsAt(alerts);
    expect(timestamp * 1000).toBeGreaterThan(Date.parse(after(3599)));
    expect(payload).toMatchObject({ failure_streak: 4, last_error: "The receiver answered HTTP 500." });
    expect(receiver.requests).toHaveLength(4);
  });

  test("does not come once nothing is waiting", async () => {
    const alerts = await hookline.setup({ account_events: ["endpoint.failing", "delivery.exhausted"] });
    const { path } = await failedOnce(schedule());
    await hookline.advance(7200);
    await hookline.shows(`${path}/stats`, { backlog: 0 });
    await hookline.sweep();
    await eventually(() => expect(warningsAt(alerts)).toMatchObject([{ type: "delivery.exhausted" }]));
  });
});

test("an Idempotency-Key with another event_id or deliver_at is a conflict", async () => {
  const project = await hookline.project();
  const path = `/v1/projects/${project.id}/messages`;
  const first = { type: "a", payload: 1, event_id: "one" };
  const inBatch = (message) => ({
    messages: [
      { ...message, project: project.id },
      { ...first, project: project.id, event_id: "last" },
    ],
  });
  const key = { "idempotency-key": "k" };
  await hookline.api.post(path, first, key);
  await hookline.api.post("/v1/messages/batch", inBatch({ ...first, event_id: "in a batch" }), key);
  for (const change of [
    { event_id: "two" },
    { event_id: undefined },
    { deliver_at: new Date((await hookline.now()) + 60_000) },
  ]) {
    await hookline.refuses(409, "POST", path, { ...first, ...change }, key);
    await hookline.refuses(
      409,
      "POST",
      "/v1/messages/batch",
      inBatch({ ...first, event_id: "in a batch", ...change }),
      key,
    );
  }
  expect(await hookline.api.post(path, first, key)).toMatchObject({ duplicate: true });
  expect(await hookline.listAll(`/v1/messages?project=${project.id}`)).toHaveLength(3);
});
