// Publishes to the real `npm start`, whose receivers are flaky, and kills it at random moments. Fails on any loss.
import { setTimeout } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import { flaky } from "./chaos/receiver.ts";
import { startTrial } from "./chaos/trial.ts";

const PATIENCE_MS = 60_000;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Use a whole number from 1.");
  return Number(text);
}

const { messages, kills, endpoints } = new Command("npm run chaos --")
  .option("--messages <count>", "messages to publish", count, 20_000)
  .option("--kills <count>", "times to kill -9 the server", count, 20)
  .option("--endpoints <count>", "endpoints that each get every message", count, 2)
  .parse()
  .opts<Record<"messages" | "kills" | "endpoints", number>>();

const started = Date.now();
const trial = await startTrial({ endpoints, behaviour: flaky, retrySeconds: 1 });
const { tally } = trial;

/** Counts accepting and delivering alike, so that kills fall in the load and in the backlog after it. */
const progress = () =>
  tally.taken.reduce((sum, ids) => sum + ids.size, tally.accepted.size) / (messages * (1 + endpoints));

async function killAt(moment: number) {
  const deadline = Date.now() + PATIENCE_MS;
  while (progress() < moment && Date.now() < deadline) await setTimeout(5);
  await setTimeout(Math.random() * 200);
  await trial.kill();
}

let unsent = Array.from({ length: messages }, (_, number) => number);
const moments = Array.from({ length: kills }, Math.random).sort((a, b) => a - b);
for (const [index, moment] of moments.entries()) {
  // A publish that a kill cuts off is sent again with its event id, as a real publisher would.
  [unsent] = await Promise.all([trial.publish(unsent), killAt(moment)]);
  const { accepted, lost } = tally.report();
  console.log(`kill ${index + 1} of ${kills}: ${accepted} accepted, ${lost} deliveries outstanding`);
  await trial.restart();
}
await trial.publish(unsent);
const report = await trial.drain(PATIENCE_MS);
await trial.stop();

console.log(`
accepted   ${report.accepted} messages, for ${endpoints} endpoints
delivered  ${report.delivered}
lost       ${report.lost}
repeated   ${report.repeated} (sent again after a 200)
damaged    ${report.damaged} (a wrong signature, or changed bytes)
${kills} kills and ${report.requests} requests in ${Math.round((Date.now() - started) / 1000)} s`);
process.exitCode = report.lost + report.damaged > 0 || report.accepted !== messages ? 1 : 0;
