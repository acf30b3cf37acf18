import { mkdtempSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { startReceiver } from "../../test/support/receiver.ts";
import { startServer } from "../server.ts";
import type { Behaviour } from "./receiver.ts";
import { payloadOf, Tally } from "./tally.ts";

interface Options {
  endpoints: number;
  behaviour: Behaviour;
  /** The wait between attempts. */
  retrySeconds: number;
}

interface Arrival {
  path: string;
  id: string;
  text: string;
  headers: Record<string, string>;
}

const CLIENTS = 32;
const SECRET = `whsec_${btoa("the secret of the chaos run")}`;
const verifier = new Webhook(SECRET);

function isSigned({ text, headers }: Arrival): boolean {
  try {
    verifier.verify(text, headers);
    return true;
  } catch {
    return false;
  }
}

/** `npm start` on a new state directory, with one project whose endpoints lead to a receiver on loopback. */
export async function startTrial({ endpoints, behaviour, retrySeconds }: Options) {
  const state = mkdtempSync(join(tmpdir(), "hookline-chaos-"));
  const tally = new Tally(endpoints);
  let server = await startServer({ state });
  const receiver = await startReceiver((request: Arrival, response: ServerResponse) => {
    // The tally keeps what matters; the receiver's own list would hold every request of a long run.
    receiver.requests.length = 0;
    const endpoint = Number(request.path.slice(1));
    if (!tally.arrive(endpoint, request.id, request.text, isSigned(request))) return 400;
    const status = behaviour(response);
    if (status === 200) tally.taken[endpoint]?.add(request.id);
    return status;
  });

  async function call(path: string, body?: string) {
    const headers = { authorization: `Bearer ${server.token}` };
    const response = await fetch(server.url + path, { method: body ? "POST" : "GET", headers, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return JSON.parse(text);
  }
  const policy = { retry_schedule: Array(100).fill(retrySeconds), jitter: 0, timeout_seconds: 2 };
  await call("/v1/projects", JSON.stringify({ uid: "chaos", envelope: "none", policy }));
  for (let endpoint = 0; endpoint < endpoints; endpoint++) {
    await call("/v1/projects/chaos/endpoints", JSON.stringify({ url: `${receiver.url}/${endpoint}`, secret: SECRET }));
  }

  let isKilled = false;
  return {
    tally,
    call,

    /** Publishes the messages with these numbers until the server is killed. Gives those that got no 202. */
    async publish(numbers: number[], onAccepted?: () => void): Promise<number[]> {
      const waiting = numbers.toReversed();
      async function client() {
        while (!isKilled && waiting.length > 0) {
          const number = waiting.pop() as number;
          const message = `{"type":"chaos.sent","event_id":"${number}","payload":${payloadOf(number)}}`;
          try {
            tally.accepted.set((await call("/v1/projects/chaos/messages", message)).id, number);
            onAccepted?.();
          } catch (error) {
            if (!isKilled) throw error;
            waiting.push(number);
          }
        }
      }
      await Promise.all(Array.from({ length: CLIENTS }, client));
      return waiting.reverse();
    },

    kill() {
      isKilled = true;
      return server.kill();
    },

    async restart() {
      server = await startServer({ state });
      isKilled = false;
    },

    /** Makes no call to the server. Ends when all is delivered, or when nothing more has been for `patienceMs`. */
    async drain(patienceMs = 60_000) {
      let best = Infinity;
      for (let since = Date.now(); Date.now() - since < patienceMs; await setTimeout(250)) {
        const { lost } = tally.report();
        if (lost === 0) break;
        if (lost < best) [best, since] = [lost, Date.now()];
      }
      return tally.report();
    },

    async stop() {
      await server.kill();
      await receiver.stop();
      rmSync(state, { recursive: true, force: true });
    },
  };
}
