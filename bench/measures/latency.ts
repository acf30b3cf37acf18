import { setTimeout } from "node:timers/promises";
import { drive, interleave, mapValues, median, percentile } from "../load.ts";
import { atMost, fixed } from "../table.ts";

const SAMPLES = 200;
const PAUSE_MS = 10;
const HANGING = 50;

/** From the start of each publish to its arrival, one message at a time. */
async function sample(receiver, send) {
  const times = [];
  for (let count = 0; count < SAMPLES; count++) {
    times.push(await receiver.time(1, () => send()));
    await setTimeout(PAUSE_MS);
  }
  return times;
}

const typical = (rounds, share) => mapValues(rounds, (each) => median(each.map((times) => percentile(times, share))));

export async function* idleLatency({ product, yardsticks, receiver }) {
  const urls = receiver.urls("fast", 1);
  const senders = { hookline: (await product.project(urls)).send, textbook: yardsticks.textbook(urls) };
  const rounds = await interleave(mapValues(senders, (send) => () => sample(receiver, send)));
  for (const [name, share] of [
    ["p50", 0.5],
    ["p99", 0.99],
  ]) {
    const { hookline, textbook } = typical(rounds, share);
    yield atMost(
      `Publish to arrival when idle, ${name}: Hookline / textbook`,
      `${fixed(hookline)} / ${fixed(textbook)} ms`,
      hookline / textbook,
      1.5,
    );
  }
}

export async function* isolation({ product, receiver }) {
  const project = await product.project(receiver.urls("fast", 1), { event_types: ["invoice.paid"] });
  const rounds = await interleave({
    alone: () => sample(receiver, project.send),
    async beside() {
      await project.addEndpoints(receiver.urls("hang", HANGING), { event_types: ["hang"] });
      // Enough to fill every slot of each, with more waiting.
      await drive(20, () => project.send('{"type":"hang","payload":{}}'));
      await setTimeout(2000);
      const times = await sample(receiver, project.send);
      for (const { id } of project.endpoints.splice(1)) await product.api("DELETE", `/v1/endpoints/${id}`);
      receiver.dropHanging();
      await setTimeout(1500);
      return times;
    },
  });
  const { alone, beside } = typical(rounds, 0.99);
  yield atMost(
    `A healthy endpoint's p99: beside ${HANGING} hanging ones / alone`,
    `${fixed(beside)} / ${fixed(alone)} ms`,
    beside / alone,
    1.2,
  );
}
