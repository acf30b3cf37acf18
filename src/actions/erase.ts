import { findSubscribers } from "../config/endpoints.queries.ts";
import { matches } from "../core/subscription.ts";
import type { Needs } from "../dependencies.ts";
import type { Message } from "../log/message-log.ts";
import { routeNow } from "../routing/router.ts";

/** Clears the body from the log and the objects, and cancels the deliveries that are still open. */
export async function eraseBody(
  deps: Needs<"callObject" | "clock" | "db" | "fault" | "log">,
  message: Message,
): Promise<void> {
  // A message that is being routed does not name its targets yet, though their objects may hold it already.
  const subscribers = message.routed ? [] : await findSubscribers(deps.db, [message.ownerId]);
  const targets = subscribers.filter((endpoint) => matches(endpoint, message)).map(({ id }) => id);
  await deps.log.erase(message, targets);
  await routeNow(deps, [message]);
}
