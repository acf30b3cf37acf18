import { waitUntil } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import type { Platform } from "./services/context.ts";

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
    hex: (bytes) => Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex"),
  },
  log: (event, fields) => console.log(JSON.stringify({ event, ...fields })),
  fetch: (url, init) => fetch(url, init),
  waitUntil,
};
