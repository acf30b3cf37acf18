import type { Origin } from "./message.ts";

/** What an endpoint asks for. */
export interface Interests {
  eventTypes: string[];
  sources: string[];
  accountEvents: string[];
}

/**
 * A moment, as the newest seqs of the logs that hold a project's and its account's messages.
 * Comparing times instead would lose a message whenever two machines' clocks differ.
 */
export interface LogPosition {
  project: number;
  account: number;
}

/** Oldest first. A message that was accepted under one of these, and is routed after the edit, still goes by it. */
export type EarlierInterests = (Interests & { until: LogPosition })[];

export interface Subscription extends Interests {
  accountId: string;
  projectId: string;
  /** Set on the temporary endpoint of a `hookline listen`, which hears every source of its project. */
  expiresAt: number | null;
  /** When it was made. */
  since: LogPosition;
  earlier: EarlierInterests;
}

export interface Routable {
  seq: number;
  origin: Origin;
  type: string;
  /** The project's id; the account's for account events and callbacks. */
  ownerId: string;
  sourceId: string;
}

/** `invoice.*` matches any depth below `invoice`, but not `invoice` itself. */
const matchesType = (patterns: string[], type: string): boolean =>
  patterns.some((pattern) => (pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : pattern === type));

/** Whether the endpoint may see the message at all, whatever its `event_types`. */
export function mayReceive(endpoint: Subscription, message: Routable): boolean {
  switch (message.origin) {
    case "api":
      return endpoint.projectId === message.ownerId && endpoint.sources.length === 0;
    case "inbound":
      return (
        endpoint.projectId === message.ownerId &&
        (endpoint.expiresAt !== null || endpoint.sources.includes(message.sourceId))
      );
    case "account":
      return endpoint.accountId === message.ownerId && endpoint.accountEvents.includes(message.type);
    default:
      return false;
  }
}

/** Whether the endpoint existed, and asked for the message, when that was accepted. */
export function matches(endpoint: Subscription, message: Routable): boolean {
  const log = message.origin === "account" ? "account" : "project";
  if (message.seq <= endpoint.since[log]) return false;
  const earlier = endpoint.earlier.find(({ until }) => message.seq <= until[log]);
  const then = earlier ? { ...endpoint, ...earlier } : endpoint;
  return mayReceive(then, message) && (log === "account" || matchesType(then.eventTypes, message.type));
}
