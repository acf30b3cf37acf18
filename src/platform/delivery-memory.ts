import { type Clock, SECOND } from "../core/clock.ts";
import { MIB } from "../core/limits.ts";

/** Bytes of text. The memory used is about three times this, as a body is also encoded and put in a request. */
const MOST_BYTES = 8 * MIB;

/**
 * Limits what all the endpoint objects of one isolate hold at once. Nothing waits for it, so that no endpoint can
 * delay another: one that is refused does the same work in smaller pieces.
 */
export class DeliveryMemory {
  readonly #reservations = new Set<{ bytes: number; until: number }>();
  #used = 0;
  #checkedAt = 0;

  constructor(private readonly clock: Clock) {}

  /** Whether objects should read less ahead. */
  get isShort(): boolean {
    return this.#used > MOST_BYTES * 0.9;
  }

  /** Whether objects should widen no further, so that the rest is left for the others' first sends and for journals. */
  get isHalfFull(): boolean {
    return this.#used > MOST_BYTES / 2;
  }

  /** Gives the function that frees the bytes, or null. They are freed at `until` anyway, as an object can be reset. */
  reserve(bytes: number, until: number): (() => void) | null {
    const free = (reservation: { bytes: number; until: number }) => {
      if (this.#reservations.delete(reservation)) this.#used -= reservation.bytes;
    };
    const now = this.clock.now();
    if (now >= this.#checkedAt + SECOND) {
      this.#checkedAt = now;
      for (const each of this.#reservations) if (each.until <= now) free(each);
    }
    if (this.#used + bytes > MOST_BYTES) return null;
    const reservation = { bytes, until };
    this.#reservations.add(reservation);
    this.#used += bytes;
    return () => free(reservation);
  }

  /** Runs a call to D1 that needs so many bytes, and tells it whether it has them. */
  async during<T>(bytes: number, work: (hasRoom: boolean) => Promise<T>): Promise<T> {
    const free = this.reserve(bytes, this.clock.now() + 60 * SECOND);
    return work(free !== null).finally(free);
  }
}
