import { HOUR, SECOND } from "./clock.ts";
import type { Policy } from "./policy.ts";

const LONGEST_RETRY_AFTER = 10 * HOUR;
const HTTP_DATE = /^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? .*\d\d:\d\d:\d\d/;

/** The wait that a `Retry-After` header asks for, capped. Zero if it is absent, past or unreadable. */
export function retryAfterMs(header: string | null, now: number): number {
  const text = header?.trim() ?? "";
  let wait = 0;
  if (/^\d+(\.\d+)?$/.test(text)) wait = Math.ceil(Number(text) * SECOND);
  // One of HTTP's three date forms names no zone, and means GMT.
  else if (HTTP_DATE.test(text)) wait = Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text) - now;
  return wait > 0 ? Math.min(wait, LONGEST_RETRY_AFTER) : 0;
}

/** The scheduled wait after a delivery's `failures`-th failure, or null when no retry is left. */
export function scheduledWaitMs(policy: Policy, failures: number, fraction: number): number | null {
  const seconds = policy.retry_schedule[failures - 1];
  if (seconds === undefined) return null;
  return Math.ceil(seconds * SECOND * (1 + policy.jitter * (2 * fraction - 1)));
}
