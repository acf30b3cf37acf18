import { waitUntil } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import type { Clock } from "../core/clock.ts";
import type { Random } from "../core/ids.ts";
import type { Logger } from "./logger.ts";

/** What the runtime provides besides bindings. Tests and the simulation supply their own. */
export interface Platform {
  clock: Clock;
  random: Random;
  logger: Logger;
  fetch(url: string, init: RequestInit): Promise<Response>;
  /** Keeps the current invocation alive until the work ends. */
  waitUntil(work: Promise<unknown>): void;
}

const POOL_BYTES = 1024;
let pool = "";

/** Drawn in bulk, as every message takes some. No byte is given out twice. */
function randomHex(bytes: number): string {
  const length = bytes * 2;
  while (pool.length < length) pool += Buffer.from(crypto.getRandomValues(new Uint8Array(POOL_BYTES))).toString("hex");
  const taken = pool.slice(0, length);
  pool = pool.slice(length);
  return taken;
}

/** The real clock, randomness, network and console. */
export const platform: Platform = {
  clock: {
    now: () => Date.now(),
    after(ms, callback) {
      const timer = setTimeout(callback, ms);
      return () => clearTimeout(timer);
    },
  },
  random: {
    fraction: () => Math.random(),
    hex: randomHex,
  },
  logger: (event, fields) => console.log(JSON.stringify({ event, ...fields })),
  fetch: (url, init) => fetch(url, init),
  waitUntil,
};
