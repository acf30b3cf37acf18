import { type Clock, MINUTE, pause, SECOND } from "../core/clock.ts";
import { HooklineError } from "../core/errors.ts";
import { KIB, LIMITS, MIB } from "../core/limits.ts";

/** A body this small never waits. */
export const SMALL_BODY_BYTES = 64 * KIB;
/**
 * How many bytes of large request bodies the isolate holds at once, and how many of them may be one sender's.
 * An inbound body is held once and copied to R2. A JSON one is also held as text, as a value and as rows for D1.
 */
const ROOMS = {
  inbound: { all: LIMITS.inboundBytes + 11 * MIB, oneSender: LIMITS.inboundBytes + 6 * MIB },
  json: { all: LIMITS.batchBytes + 3 * MIB, oneSender: LIMITS.batchBytes + 1.5 * MIB },
};
export type RoomName = keyof typeof ROOMS;

/** The runtime may end a request without running its `finally`. */
const LEASE_MS = MINUTE;
const PATIENCE_MS = 25 * SECOND;
const POLL_MS = 20;

interface Lease {
  room: RoomName;
  sender: string;
  /** Its holder may lower this. */
  bytes: number;
  until: number;
  release(): void;
}

const total = (leases: Lease[]) => leases.reduce((sum, { bytes }) => sum + bytes, 0);

/** Shares out the isolate's memory for request bodies. */
export class UploadMemory {
  private readonly leases = new Set<Lease>();

  constructor(private readonly clock: Clock) {}

  /** Runs `work`, which loads an inbound body of a known size from storage, once there is room for it. */
  async hold<T>(sender: string, bytes: number, work: () => Promise<T>): Promise<T> {
    const lease = await this.take("inbound", sender, bytes);
    return work().finally(lease.release);
  }

  async take(room: RoomName, sender: string, bytes: number): Promise<Lease> {
    const { clock, leases } = this;
    const giveUpAt = clock.now() + PATIENCE_MS;
    // Polling, because a waiter that had been woken in turn might be gone, and the turn with it.
    for (;;) {
      const now = clock.now();
      for (const lease of leases) if (lease.until <= now) leases.delete(lease);
      const others = [...leases].filter((lease) => lease.room === room);
      const own = others.filter((lease) => lease.sender === sender);
      const fits = total(others) + bytes <= ROOMS[room].all && total(own) + bytes <= ROOMS[room].oneSender;
      if (fits || bytes <= SMALL_BODY_BYTES) {
        const lease: Lease = { room, sender, bytes, until: now + LEASE_MS, release: () => leases.delete(lease) };
        leases.add(lease);
        return lease;
      }
      if (now >= giveUpAt) {
        throw new HooklineError("service.unavailable", "Too many large requests are arriving at once. Send it again.");
      }
      await pause(clock, POLL_MS);
    }
  }
}
