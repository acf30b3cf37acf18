import { openConfig } from "./config/db.ts";
import type { Clock } from "./core/clock.ts";
import { describeFault } from "./core/errors.ts";
import { Ids, type Random } from "./core/ids.ts";
import type { Log } from "./core/log-line.ts";
import { SHARDS } from "./core/message-id.ts";
import { readSettings, type Variables } from "./core/settings.ts";
import { Vault } from "./core/vault.ts";
import type { EndpointStub } from "./delivery/front.ts";
import { type Call, PROTOCOL } from "./delivery/ports.ts";
import { bindingName, LogDbs } from "./log/db.ts";
import { Cache } from "./platform/cache.ts";
import { UploadMemory } from "./platform/upload-memory.ts";

/** A queue message. It names messages and carries no body, so it stays small and an erasure need not chase it. */
export interface RouteTask {
  protocol: number;
  seqs: number[];
  /** Their projects or accounts, so that endpoints can be read at the same time as the messages. */
  owners: string[];
}

export interface Env extends Variables {
  DB: D1Database;
  [log: `LOG_${number}`]: D1Database | undefined;
  BODIES: R2Bucket;
  QUEUE: Queue<RouteTask>;
  ENDPOINT: { getByName(name: string): EndpointStub };
  ASSETS?: Fetcher;
  EMAIL?: SendEmail;
  ANALYTICS?: AnalyticsEngineDataset;
}

/** What the runtime provides besides bindings. */
export interface Platform {
  clock: Clock;
  random: Random;
  log: Log;
  fetch(url: string, init: RequestInit): Promise<Response>;
  /** Keeps the current invocation alive until the work ends. */
  waitUntil(work: Promise<unknown>): void;
}

/** Everything a service needs. There is one for each isolate. */
export function createContext(env: Env, platform: Platform) {
  const { clock, random, log } = platform;
  const settings = readSettings(env);
  const logs = new Map([[0, env.DB]]);
  for (let shard = 1; shard < SHARDS; shard++) {
    const db = env[bindingName(shard) as `LOG_${number}`];
    if (db) logs.set(shard, db);
  }
  const fault = (during: string, error: unknown) => log("fault", { during, error: describeFault(error) });
  return {
    ...platform,
    env,
    settings,
    fault,
    ids: new Ids(clock, random),
    vault: new Vault(settings.encryptionKeys, random),
    config: openConfig(env.DB),
    logs: new LogDbs(logs),
    cache: new Cache(clock),
    uploads: new UploadMemory(clock),
    /** Calls a target's object, on a new stub each time as one that has failed stays broken. */
    callObject: <T>(target: string, work: (object: EndpointStub, call: Call) => Promise<T>): Promise<T> =>
      work(env.ENDPOINT.getByName(target), { protocol: PROTOCOL, target }),
    /** For work that the sweep makes up for if it fails. */
    inBackground: (name: string, work: Promise<unknown>): void =>
      platform.waitUntil(work.catch((error: unknown) => fault(name, error))),
  };
}

export type Context = ReturnType<typeof createContext>;
