import assert from "node:assert/strict";
import { DEFAULT_ACCOUNT_ID } from "../../src/config/accounts.queries.ts";
import { createEndpoint } from "../../src/config/endpoints.ts";
import { createSource } from "../../src/config/sources.ts";
import { HOUR, MINUTE } from "../../src/core/clock.ts";
import { OWN_EVENT_TYPES } from "../../src/core/message.ts";
import { receive } from "../../src/http/inbound/receive.ts";
import { chooseFaults } from "./cloud/faults.ts";
import { Dice } from "./dice.ts";
import { Simulation } from "./simulation.ts";

const CALLER = { role: "admin", accountId: DEFAULT_ACCOUNT_ID } as const;
const OWN_HOST = "hookline.example.com";
const DOWN = "https://down.example.com/";
/** Far more than the longest chain that ends, and far fewer than a loop makes in an hour. */
const MOST_MESSAGES = 200;

/** Hookline's own events go to its sources, whose endpoints fail or point at its sources again. It must all die down. */
async function story(simulation: Simulation) {
  const { cloud, customer, receivers, runtime } = simulation;
  const { dice, timeline } = runtime;
  const call = <T>(work: Parameters<typeof cloud.invoke<T>>[1]) => simulation.until(cloud.invoke("setup", work));
  const project = await simulation.until(customer.addProject({ retry_schedule: [], warn_after_failures: [1, 2] }));
  const add = (fields: object) => call((deps) => createEndpoint(deps, CALLER, project, fields));
  const sources = [];
  for (const _ of [1, 2]) {
    const fields = { provider: "none", name: null, secret: null, previous: null, settings: {} };
    sources.push((await call((deps) => createSource(deps, CALLER, project, fields))).source);
  }
  const urls = sources.map(({ token }) => `https://${OWN_HOST}/in/${token}`);
  await add({ url: DOWN });
  await add({ url: dice.pick(urls), accountEvents: [...OWN_EVENT_TYPES], eventTypes: dice.pick([[], ["*"]]) });
  for (const { id } of sources) for (const url of [DOWN, DOWN, dice.pick(urls)]) await add({ url, sources: [id] });
  receivers.moods.set(new URL(DOWN).host, { status: 500, ms: 20 });
  receivers.servers.set(OWN_HOST, (request) =>
    cloud.invoke("inbound", (deps) => receive(deps, request, request.url.split("/")[4])),
  );

  await simulation.until(customer.publish([{ project, type: "a", body: "1" }]));
  runtime.faults = chooseFaults(dice);
  const count = (where = "true") =>
    cloud.read(`select 1 from messages m join streams s on s.id = m.stream where ${where}`).length;
  for (let at = 0; at < 10 * MINUTE; at += MINUTE) timeline.after(at, () => cloud.sweep());
  await timeline.run(HOUR, () => count() > MOST_MESSAGES);
  if (count() > MOST_MESSAGES)
    return runtime.violate("events never feed on themselves", `${count()} messages from one`);
  await simulation.settle();
  if (runtime.faultCounts.size === 0) assert.ok(count("s.origin = 'inbound'") > 0, "nothing came back to a source");
}

export const runLoop = (seed: number, print?: (line: string) => void) =>
  new Simulation(new Dice(seed), { logs: 1, isolates: 2 }, print).play(story);
