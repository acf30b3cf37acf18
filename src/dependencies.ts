import { type ConfigDb, openConfig } from "./config/db.ts";
import { Install } from "./config/install.ts";
import { Ids } from "./core/ids.ts";
import { readSettings, type Settings, type Variables } from "./core/settings.ts";
import { Vault } from "./core/vault.ts";
import type { EndpointStub } from "./delivery/object.ts";
import { type Call, PROTOCOL } from "./delivery/protocol.ts";
import { RequestList } from "./ingest/source-requests.ts";
import { openMessageLog } from "./log/index.ts";
import type { MessageLog } from "./log/message-log.ts";
import { Databases } from "./log/storage.ts";
import { Cache } from "./platform/cache.ts";
import { DeliveryMemory } from "./platform/delivery-memory.ts";
import { faultReporter, type ReportFault } from "./platform/logger.ts";
import type { Platform } from "./platform/platform.ts";
import { ThreadShare } from "./platform/thread-share.ts";
import { UploadMemory } from "./platform/upload-memory.ts";
import type { RouterStub } from "./routing/object.ts";
import type { RouteTask } from "./routing/queue.ts";

/** Further log databases are bound as `LOG_1`, `LOG_2` and so on. */
export interface Env extends Variables {
  DB: D1Database;
  BODIES: R2Bucket;
  QUEUE: Queue<RouteTask>;
  ENDPOINT: { getByName(name: string): EndpointStub };
  ROUTER?: { getByName(name: string): RouterStub };
  SENDER?: { getByName(name: string): Pick<Fetcher, "fetch"> };
  ASSETS?: Fetcher;
  EMAIL?: SendEmail;
  ANALYTICS?: AnalyticsEngineDataset;
}

/** What the server is made of. There is one set for each isolate, and only the HTTP layer is given all of it. */
export interface Dependencies extends Platform {
  settings: Settings;
  ids: Ids;
  vault: Vault;
  /** The configuration. */
  db: ConfigDb;
  log: MessageLog;
  cache: Cache;
  uploads: UploadMemory;
  deliveryMemory: DeliveryMemory;
  threadShare: ThreadShare;
  install: Install;
  requestList: RequestList;
  bucket: R2Bucket;
  queue: Env["QUEUE"];
  routers: Env["ROUTER"];
  senders: Env["SENDER"];
  assets: Env["ASSETS"];
  email: Env["EMAIL"];
  analytics: Env["ANALYTICS"];
  fault: ReportFault;
  callObject<T>(target: string, work: (object: EndpointStub, call: Call) => Promise<T>): Promise<T>;
  /** For work that the sweep makes up for if it fails. */
  inBackground(name: string, work: Promise<unknown>): void;
}

/** The dependencies that a function uses. It can reach no others. */
export type Needs<Name extends keyof Dependencies> = Pick<Dependencies, Name>;

export function createDependencies(env: Env, platform: Platform): Dependencies {
  const { clock, random, logger } = platform;
  const {
    BODIES: bucket,
    QUEUE: queue,
    ROUTER: routers,
    SENDER: senders,
    ASSETS: assets,
    EMAIL: email,
    ANALYTICS: analytics,
  } = env;
  const settings = readSettings(env);
  const db = openConfig(env.DB);
  const install = new Install(db);
  const fault = faultReporter(logger);
  const inBackground = (name: string, work: Promise<unknown>) =>
    platform.waitUntil(work.catch((error: unknown) => fault(name, error)));
  return {
    ...platform,
    ...{ settings, db, install, bucket, queue, routers, senders, assets, email, analytics, fault, inBackground },
    ids: new Ids(clock, random),
    vault: new Vault(settings.encryptionKeys, random),
    log: openMessageLog({ dbs: new Databases(env), install, bucket, clock, random, fault, inBackground }),
    cache: new Cache(clock),
    uploads: new UploadMemory(clock),
    deliveryMemory: new DeliveryMemory(clock),
    threadShare: new ThreadShare(clock),
    requestList: new RequestList({ db, clock, inBackground }),
    // A new stub each time, as one that has failed stays broken.
    callObject: (target, work) => work(env.ENDPOINT.getByName(target), { protocol: PROTOCOL, target }),
  };
}
