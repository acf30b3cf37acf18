import { invalid } from "../core/errors.ts";
import type { EarlierInterests } from "../core/subscription.ts";
import type { Needs } from "../dependencies.ts";
import { type Caller, forbidden } from "./access.ts";
import { sourceIdsIn } from "./endpoints.queries.ts";
import type { Endpoint, Project } from "./schema.ts";

/** So many edits within one delay of routing are rare, and each is read for every batch of messages. */
const MOST_EARLIER = 10;

export interface SubscriptionFields {
  event_types?: string[];
  sources?: string[];
  account_events?: string[];
}

export async function checkSubscription(
  deps: Needs<"db">,
  caller: Caller,
  before: Endpoint,
  fields: SubscriptionFields & { policy?: unknown },
) {
  const reserved = (["sources", "account_events", "policy"] as const).find((name) => fields[name] !== undefined);
  if (caller.portal && reserved) throw forbidden("A portal token cannot set this.", reserved);

  const { event_types = before.eventTypes, account_events = before.accountEvents, sources = [] } = fields;
  if (event_types.length === 0 && account_events.length === 0) {
    throw invalid("event_types", 'List at least one event type, or "*" for all.');
  }
  // A deleted source stays listed, or the endpoint would start to get published messages.
  const added = sources.filter((id) => !before.sources.includes(id));
  const known = added.length > 0 ? await sourceIdsIn(deps.db, before.projectId, added) : [];
  const unknown = added.find((id) => !known.includes(id));
  if (unknown) throw invalid(`sources.${sources.indexOf(unknown)}`, "This project has no such source.");
}

/** What the endpoint has asked for until now, as far back as any message is still waiting to be routed. */
export async function interestsSoFar(
  deps: Needs<"log">,
  endpoint: Endpoint,
  project: Project,
): Promise<EarlierInterests> {
  const { eventTypes, sources, accountEvents } = endpoint;
  const current = { eventTypes, sources, accountEvents, until: await deps.log.position(project.shard) };
  const oldest = (await deps.log.countUnrouted()).oldestSeq ?? Infinity;
  return [...endpoint.earlier, current]
    .filter(({ until }) => oldest <= Math.max(until.project, until.account))
    .slice(-MOST_EARLIER);
}
