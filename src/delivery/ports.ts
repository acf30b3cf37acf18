import type { HealthReport } from "../config/endpoints.queries.ts";
import type { Clock } from "../core/clock.ts";
import type { Attempt, Entry, Notice, Standing } from "../core/delivery.ts";
import type { Random } from "../core/ids.ts";
import type { Log } from "../core/log-line.ts";
import type { Parcel } from "../core/message.ts";
import type { Settings } from "../core/settings.ts";
import type { TargetConfig } from "../core/target.ts";
import type { Vault } from "../core/vault.ts";
import type { Unsent } from "../log/unsent.ts";

export interface OutgoingRequest {
  url: string;
  headers: Record<string, string>;
  body: Uint8Array | ReadableStream;
  timeoutMs: number;
}

/** What came back: a status, or in plain words why none did. */
export type Reply = { status: number; retryAfter: string | null; body: string } | { status: null; error: string };

/** A receiver's failure is a reply. It throws only for a fault of ours. */
export type Sender = (request: OutgoingRequest) => Promise<Reply>;

/** What an object has to tell the rest of the system. */
export interface Report {
  entries: Entry[];
  notices: Notice[];
  health?: HealthReport;
}

/** A message, and what the log has of its delivery to this target. */
export interface Logged {
  parcel: Parcel;
  standing: Standing | undefined;
}

/** D1 and the Queue, as an object sees them. Each method uses one connection at a time. */
export interface Upstream {
  /** Null once the endpoint is deleted. */
  config(target: string): Promise<TargetConfig | null>;
  newestLoggedSeq(target: string): Promise<number>;
  standings(target: string, seqs: number[]): Promise<Map<number, Standing>>;
  load(target: string, seqs: number[]): Promise<Logged[]>;
  /** Safe to repeat. Gives the seqs of the unfinished deliveries among the entries whose body has been erased. */
  report(target: string, report: Report): Promise<number[]>;
  findUnsent(target: string, unsent: Unsent, limit: number): Promise<number[]>;
  countUnsent(target: string, unsent: Unsent): Promise<number>;
  /** Cancels some held deliveries; false when there were none. */
  cancelHeld(target: string): Promise<boolean>;
}

/** The connection from a `hookline listen`, which takes the place of HTTP for its temporary endpoint. */
export interface Listener {
  isConnected(): boolean;
  send: Sender;
  /** Hangs up, as the endpoint is deleted. */
  close(): void;
}

/** Everything outside the object that its engine touches. */
export interface World {
  clock: Clock;
  random: Random;
  log: Log;
  vault: Vault;
  settings: Pick<Settings, "urlRules" | "userAgent">;
  send: Sender;
  listener?: Listener;
  upstream: Upstream;
  /** A large body, or null if it has been deleted. */
  openBlob(key: string): Promise<ReadableStream<Uint8Array> | null>;
  /** How many attempts one alarm run can report on. */
  attemptsPerRun: number;
  observe(target: string, parcel: Parcel, attempt: Attempt): void;
}

/** The version of the calls to an object, and of queue messages. Old and new code overlap during a deploy. */
export const PROTOCOL = 1;

/** Accompanies every call to an object, which cannot rely on knowing its own name. */
export interface Call {
  protocol: number;
  target: string;
}
