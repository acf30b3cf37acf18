import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { DAY } from "../../src/core/clock.ts";
import { drive, mapValues } from "../load.ts";
import { monthlyBill } from "../meter/prices.ts";
import { here, hookline, nowhere } from "../systems.ts";
import { atMost, fixed, untargeted } from "../table.ts";

const MONTHLY_DELIVERIES = 10e6;
const BUDGETS = { 1: 80, 3: 35 };
const TRICKLE = { messages: 10, gapMs: 700, path: "slow" };
const FULL = { messages: 3000, path: "fast" };

/** The longest chain of calls, one after another, that started before `limit`. */
function serialCalls(calls, limit) {
  const chain = [];
  for (const call of calls.filter(({ name, start }) => start < limit && name !== "request" && name !== "attempt")) {
    if (call.start > (chain.at(-1)?.end ?? -1)) chain.push(call);
  }
  return chain.map(({ name }) => name);
}

/** Counts what some messages use from publish to retention, less what the sweeps would have used with none. */
async function count(runtime, receiver, endpoints, { messages, gapMs, path }) {
  const product = hookline(runtime);
  const read = (advance = 0) => product.api("GET", `/meter?advance=${advance}`);
  const project = await product.project(receiver.urls(path, endpoints));
  const deliver = async (some) => {
    await receiver.time(some * endpoints, () =>
      drive(some, () => project.send().then(() => gapMs && setTimeout(gapMs)), gapMs ? 1 : undefined),
    );
    await setTimeout(1200);
  };
  const expire = async () => {
    const used = await read(31 * DAY);
    await runtime.sweep();
    return [used, await read()];
  };
  // One message first, which pays what an endpoint pays once, and measures the sweep's own share.
  await deliver(1);
  await expire();
  await deliver(1);
  const [one, oneExpired] = await expire();
  await deliver(messages + 1);
  const [all, allExpired] = await expire();
  await product.api("DELETE", `/v1/projects/${project.id}`);
  const total = (name) =>
    (all.counts[name] ?? 0) + (allExpired.counts[name] ?? 0) - (one.counts[name] ?? 0) - (oneExpired.counts[name] ?? 0);
  const perDelivery = mapValues(all.counts, (_, name) => total(name) / (messages * endpoints));
  return { ...perDelivery, d1Bytes: (all.d1Bytes - one.d1Bytes) / (messages * endpoints) };
}

async function* roundTrips(runtime, receiver) {
  const product = hookline(runtime);
  const project = await product.project(receiver.urls("fast", 1));
  await receiver.time(1, () => project.send());
  await setTimeout(700);
  await product.api("GET", "/meter");
  await receiver.time(1, () => project.send());
  const { calls } = await product.api("GET", "/meter");
  const find = (name) => calls.find((call) => call.name === name);
  const before202 = serialCalls(
    calls.filter(({ end }) => end !== null && end < find("request").end),
    Infinity,
  );
  yield atMost("Calls in a row before a warm publish's 202", before202.join(", "), before202.length, 1, "");
  // The consumer can start before the producer hears that its send is done.
  const queued = calls.map((call) => (call.name === "Queue" ? { ...call, end: call.start } : call));
  yield untargeted("Calls in a row before the first attempt", serialCalls(queued, find("attempt").start).join(", "));
}

export async function* cost({ directory, receiver }) {
  const withRuntime = async (name, work) => {
    const runtime = await startRuntime({
      state: join(directory, name),
      entry: here("meter/worker.ts"),
      output: nowhere(),
    });
    return work(runtime).finally(runtime.stop);
  };
  const measured = { "at full load": {}, "at a trickle": {} };
  for (const endpoints of [1, 3]) {
    await withRuntime(`meter-${endpoints}`, async (runtime) => {
      const full = await count(runtime, receiver, endpoints, FULL);
      measured["at full load"][endpoints] = full;
      // A handful of messages says nothing about bytes stored, which come in pages.
      measured["at a trickle"][endpoints] = {
        ...(await count(runtime, receiver, endpoints, TRICKLE)),
        d1Bytes: full.d1Bytes,
      };
    });
  }
  for (const [pace, { 1: one, 3: three }] of Object.entries(measured)) {
    const perDelivery = (3 * three.d1Written - one.d1Written) / 2;
    const both = `${fixed(one.d1Written, 2)} for a message to one endpoint, ${fixed(3 * three.d1Written, 2)} to three`;
    yield atMost(`D1 rows written ${pace}, per message`, both, one.d1Written - perDelivery, 5, "");
    yield atMost(`D1 rows written ${pace}, per delivery`, "", perDelivery, 4, "");
    yield atMost(
      `Object rows written ${pace}, per delivery`,
      "",
      Math.max(one.objectWritten, three.objectWritten),
      6,
      "",
    );
    for (const [endpoints, each] of [
      [1, one],
      [3, three],
    ]) {
      const lines = Object.entries(monthlyBill(each, MONTHLY_DELIVERIES)).filter(([, dollars]) => dollars >= 0.05);
      const seen = lines.map(([meter, dollars]) => `${meter} $${fixed(dollars)}`).join(", ");
      const total = lines.reduce((sum, [, dollars]) => sum + dollars, 0);
      yield atMost(
        `Modelled bill for 10 million deliveries ${pace}, ${endpoints} a message`,
        seen,
        total,
        BUDGETS[endpoints],
        "$",
      );
    }
  }
  const rows = [];
  await withRuntime("trips", async (runtime) => {
    for await (const row of roundTrips(runtime, receiver)) rows.push(row);
  });
  yield* rows;
}
