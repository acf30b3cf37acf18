import { expect, onTestFinished, test } from "vitest";
import { startTrial } from "../../bench/chaos/trial.ts";
import { eventually } from "../support/hookline.ts";

const numbers = (count) => Array.from({ length: count }, (_, number) => number);
const options = { timeout: 240_000 };

test("after kill -9 during 2,000 publishes, every accepted message arrives with no new traffic", options, async () => {
  const trial = await startTrial({ endpoints: 1, behaviour: () => 200, retrySeconds: 1 });
  onTestFinished(trial.stop);

  const unsent = await trial.publish(numbers(2000), () => {
    if (trial.tally.accepted.size === 1500) trial.kill();
  });
  await trial.kill();
  const { accepted, lost: outstanding } = trial.tally.report();
  expect(unsent.length).toBe(2000 - accepted);
  expect(outstanding).toBeGreaterThan(0);

  await trial.restart();
  expect(await trial.drain()).toMatchObject({ accepted, delivered: accepted, lost: 0, damaged: 0 });
});

test("after kill -9 with retries pending, they all arrive and the log says so", options, async () => {
  let status = 500;
  const trial = await startTrial({ endpoints: 3, behaviour: () => status, retrySeconds: 3 });
  onTestFinished(trial.stop);
  await trial.publish(numbers(20));
  const { data: endpoints } = await trial.call("/v1/endpoints");
  async function deliveries() {
    const pages = await Promise.all(endpoints.map(({ id }) => trial.call(`/v1/endpoints/${id}/deliveries`)));
    return pages.flatMap(({ data }) => data);
  }
  await eventually(async () => {
    const failed = (await deliveries()).filter((each) => each.status === "pending" && each.attempt_count > 0);
    expect(failed).toHaveLength(60);
  });

  await trial.kill();
  status = 200;
  await trial.restart();

  expect(await trial.drain()).toMatchObject({ accepted: 20, delivered: 60, lost: 0, damaged: 0 });
  await eventually(async () =>
    expect((await deliveries()).map((each) => each.status)).toEqual(Array(60).fill("succeeded")),
  );
});
