import type { Origin } from "./message.ts";

/** What an endpoint asks for. */
export interface Subscription {
  accountId: string;
  projectId: string;
  eventTypes: string[];
  sources: string[];
  accountEvents: string[];
  /** Set on the temporary endpoint of a `hookline listen`, which hears every source of its project. */
  expiresAt: number | null;
  since: Since;
}

/**
 * The newest seqs, when an endpoint was made, of the logs that hold its project's and its account's messages.
 * It gets the messages above them. Comparing times instead would lose one whenever two machines' clocks differ.
 */
export interface Since {
  project: number;
  account: number;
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
export const matchesType = (patterns: string[], type: string): boolean =>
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

export const matches = (endpoint: Subscription, message: Routable): boolean =>
  message.seq > (message.origin === "account" ? endpoint.since.account : endpoint.since.project) &&
  mayReceive(endpoint, message) &&
  (message.origin === "account" || matchesType(endpoint.eventTypes, message.type));
