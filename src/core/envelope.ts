import { spliceJson } from "../client/splice-json.ts";
import { toRfc3339, toUnixSeconds } from "./clock.ts";

export const ENVELOPES = ["event", "standard", "none"] as const;
export type Envelope = (typeof ENVELOPES)[number];

export interface Event {
  eventId: string;
  type: string;
  time: number;
  /** JSON text, which is spliced in and never parsed. */
  payload: string;
}

export function wrap(envelope: Envelope, { eventId, type, time, payload }: Event): string {
  if (envelope === "none") return payload;
  if (envelope === "standard") return spliceJson({ type, timestamp: toRfc3339(time) }, { data: payload });
  return spliceJson({ event_id: eventId, type, timestamp: toUnixSeconds(time) }, { payload });
}
