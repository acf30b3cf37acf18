import { patternsFor, withDots } from "./event-types.ts";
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

export interface Subscription extends Interests {
  accountId: string;
  projectId: string;
  /** Set on the temporary endpoint of a `hookline listen`, which hears every source of its project. */
  expiresAt: number | null;
  /** It applies to the messages after `since`, and up to `until` once it has been edited or its endpoint deleted. */
  since: LogPosition;
  until?: LogPosition | null;
}

export interface Routable {
  seq: number;
  origin: Origin;
  type: string;
  /** The project's id; the account's for account events and callbacks. */
  ownerId: string;
  sourceId: string;
}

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

/** For each message, those of the subscriptions that were in force, and asked for it, when it was accepted. */
export function findMatches<Each extends Subscription>(subscriptions: Each[], messages: Routable[]): Each[][] {
  const indexed = subscriptions.map((each) => ({ each, patterns: new Set(each.eventTypes.map(withDots)) }));
  return messages.map((message) => {
    const log = message.origin === "account" ? "account" : "project";
    const wanted = patternsFor(message.type, message.origin === "inbound");
    return indexed.flatMap(({ each, patterns }) => {
      const wasInForce = message.seq > each.since[log] && message.seq <= (each.until?.[log] ?? Infinity);
      return wasInForce && mayReceive(each, message) && (log === "account" || wanted.some((one) => patterns.has(one)))
        ? [each]
        : [];
    });
  });
}
