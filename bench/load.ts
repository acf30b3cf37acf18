import { Agent, request } from "node:http";

const CLIENTS = 64;

// Shorter than the servers' own idle timeout, so that no request meets a connection as it closes.
const agent = new Agent({ keepAlive: true, timeout: 3000 });

/** Gives the answer's text, and rejects unless the status is 2xx. */
export function call(method, url, body, headers = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, headers, agent }, (response) => {
      const parts = [];
      response.on("data", (part) => parts.push(part));
      response.on("end", () => {
        const text = Buffer.concat(parts).toString();
        if (response.statusCode < 300) resolve(text);
        else reject(new Error(`${method} ${new URL(url).pathname} answered ${response.statusCode}: ${text}`));
      });
    });
    outgoing.on("error", reject).end(body);
  });
}

export const post = (url, body, headers) => call("POST", url, body, headers);

/** Calls `work(index)` `count` times, from so many clients at once. */
export async function drive(count, work, clients = CLIENTS) {
  let next = 0;
  const client = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: clients }, client));
}

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)];
export const median = (values) => percentile(values, 0.5);

const ROUNDS = 3;

/** Runs each measure in turn, round after round, and gives each one's results. An unrecorded round warms them up. */
export async function interleave(measures, rounds = ROUNDS) {
  const results = Object.fromEntries(Object.keys(measures).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, measure] of Object.entries(measures)) {
      const result = await measure();
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const medians = async (measures, rounds) => mapValues(await interleave(measures, rounds), median);

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const lines = Array.from({ length: 8 }, (_, line) => ({
  sku: `SKU-${1000 + line}`,
  description: `Monthly plan, seat ${line}`,
  quantity: line + 1,
  unit_amount: 1250,
  taxable: true,
}));

/** About 1 KB of ordinary JSON. */
export const payload = (serial) => ({ serial, invoice: `in_${serial}`, currency: "eur", note: "n".repeat(140), lines });
