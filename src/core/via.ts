/*
 * A webhook that Hookline sends can come back to a source, of this install or another. The header `hookline-via`
 * lists what it has been through, by which every such loop is ended.
 */
import { sha256 } from "./ids.ts";
import { isOwnEventType, type OutgoingMessage } from "./message.ts";
import { parseMessageId } from "./message-id.ts";

export const VIA = "hookline-via";
/** Starts the list of an event that Hookline itself has published. */
export const ALERT = "alert";
const MOST_STEPS = 8;

/** The header to pass on with a request to this source; "loop" if it has been here before, or has gone on too long. */
export function nextVia(headers: Headers, sourceId: string): Record<string, string> | "loop" {
  const steps = headers.get(VIA)?.match(/\w{1,16}/g) ?? [];
  if (steps.length === 0 && !parseMessageId(headers.get("webhook-id") ?? "")) return {};
  const step = sha256(sourceId).slice(0, 12);
  return steps.some((each) => each === step) || steps.length >= MOST_STEPS
    ? "loop"
    : { [VIA]: [...steps, step].join(", ") };
}

/** Whether the message is one of Hookline's own events, or a relayed copy of one. Its failures raise no further event. */
export const isOwnEventOrCopy = ({ origin, type, headers }: OutgoingMessage): boolean =>
  (origin === "account" && isOwnEventType(type)) || Boolean(headers?.[VIA]?.startsWith(ALERT));
