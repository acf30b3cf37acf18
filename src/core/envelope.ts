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
  const quote = JSON.stringify;
  switch (envelope) {
    case "event":
      return `{"event_id":${quote(eventId)},"type":${quote(type)},"timestamp":${toUnixSeconds(time)},"payload":${payload}}`;
    case "standard":
      return `{"type":${quote(type)},"timestamp":"${toRfc3339(time)}","data":${payload}}`;
    case "none":
      return payload;
  }
}
