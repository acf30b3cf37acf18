import { MINUTE, SECOND } from "../core/clock.ts";
import { HooklineError } from "../core/errors.ts";
import { KIB, LIMITS, MIB } from "../core/limits.ts";
import type { Context } from "./context.ts";
import { pause } from "./pause.ts";

/** A body this small never waits. */
export const SMALL_BODY_BYTES = 64 * KIB;
/** One body of the largest size, and room beside it. The runtime's copy for R2 and the sends need the rest of 128 MB. */
const ROOM_BYTES = LIMITS.inboundBytes + 11 * MIB;
/** The runtime may end a request without running its `finally`. */
const LEASE_MS = MINUTE;
const PATIENCE_MS = 25 * SECOND;
const POLL_MS = 20;

const leasesByIsolate = new WeakMap<Context, Set<{ bytes: number; until: number }>>();

/** Waits until the isolate has room for so many bytes of inbound bodies. Call what it returns to give the room back. */
export async function takeRoom(context: Context, bytes: number): Promise<() => void> {
  const { clock } = context;
  const leases = leasesByIsolate.get(context) ?? new Set();
  leasesByIsolate.set(context, leases);
  const giveUpAt = clock.now() + PATIENCE_MS;
  // Polling, because a waiter that had been woken in turn might be gone, and the turn with it.
  while (bytes > SMALL_BODY_BYTES) {
    const now = clock.now();
    for (const lease of leases) if (lease.until <= now) leases.delete(lease);
    if ([...leases].reduce((sum, lease) => sum + lease.bytes, bytes) <= ROOM_BYTES) {
      const lease = { bytes, until: now + LEASE_MS };
      leases.add(lease);
      return () => leases.delete(lease);
    }
    if (now >= giveUpAt) {
      throw new HooklineError("service.unavailable", "Too many large requests are arriving at once. Send it again.");
    }
    await pause(clock, POLL_MS);
  }
  return () => {};
}
