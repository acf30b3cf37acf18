import type { ConfigDb } from "../config/db.ts";
import { findSubscribers, type Subscriber } from "../config/subscriptions.queries.ts";
import { groupBy } from "../core/collections.ts";
import { KIB, MIB } from "../core/limits.ts";
import { findMatches } from "../core/subscription.ts";
import type { Message } from "../log/message-log.ts";

/** How much of its subscriptions is read for each owner at once: of up to 200 owners at first, and then of one. */
const FIRST_PAGE_BYTES = 32 * KIB;
const PAGE_BYTES = MIB;

/** A message and its targets, each with the least version of its configuration that its object must have. */
export interface Plan {
  message: Message;
  targets: Map<string, number>;
}

export const readFirstPages = (db: ConfigDb, owners: string[], seqs: number[]) =>
  findSubscribers(db, owners, seqs, FIRST_PAGE_BYTES);

function newPlan(message: Message): Plan {
  if (message.direct) return { message, targets: new Map([[message.direct.target, message.direct.version]]) };
  // An erasure goes to the targets that have the message, whatever they subscribe to by now.
  return { message, targets: new Map(message.erased ? message.targets.map((id) => [id, 0]) : []) };
}

function addMatches(plans: Plan[], subscribers: Subscriber[] = []): void {
  const matches = findMatches(
    subscribers,
    plans.map(({ message }) => message),
  );
  for (const [index, { targets }] of plans.entries()) {
    for (const { id, version } of matches[index] ?? []) targets.set(id, version);
  }
}

/** Finds the messages' targets, with one page of subscriptions in memory at a time besides the first ones. */
export async function planRoutes(db: ConfigDb, messages: Message[], first: Awaited<ReturnType<typeof readFirstPages>>) {
  const plans = messages.map(newPlan);
  const firstPages = groupBy(first.subscribers, ({ owner }) => owner);
  const toMatch = plans.filter(({ message }) => !message.direct && !message.erased);
  for (const [owner, owned] of groupBy(toMatch, ({ message }) => message.ownerId)) {
    addMatches(owned, firstPages.get(owner));
    for (let after = first.next.get(owner); after; ) {
      const page = await findSubscribers(
        db,
        [owner],
        owned.map(({ message }) => message.seq),
        PAGE_BYTES,
        after,
      );
      addMatches(owned, page.subscribers);
      after = page.next.get(owner);
    }
  }
  return plans;
}
