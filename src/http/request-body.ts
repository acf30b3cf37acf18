import { Buffer } from "node:buffer";
import { SECOND, TIMED_OUT, within } from "../core/clock.ts";
import type { Context } from "../dependencies.ts";
import { type RoomName, SMALL_BODY_BYTES, takeRoom } from "../platform/upload-memory.ts";

/** A sender that stalls must not keep the room from others. */
const UPLOAD_SECONDS = 20;

export const TOO_LARGE = Symbol("too large");
export const INCOMPLETE = Symbol("incomplete");
export const INCOMPLETE_WORDS = `The body broke off, or took over ${UPLOAD_SECONDS} seconds to arrive.`;

export interface Allowance {
  bytes: number;
  room: RoomName;
  accountId: string;
}

/**
 * Reads a request's body and lends it to `use`. A large one first waits for room in the isolate, and is read straight
 * into its one buffer. Reading stops as soon as it is known to be past the limit, with or without `Content-Length`.
 */
export async function withBody<T>(
  context: Context,
  request: Request,
  allowance: Allowance,
  use: (body: Uint8Array) => Promise<T>,
): Promise<T | typeof TOO_LARGE | typeof INCOMPLETE> {
  const declared = request.headers.get("content-length");
  const most = declared === null ? allowance.bytes : Number(declared);
  if (most > allowance.bytes) return TOO_LARGE;
  if (most <= SMALL_BODY_BYTES && declared !== null) {
    const body = await request.bytes().catch(() => null);
    return body ? use(body) : INCOMPLETE;
  }
  const reader = request.body?.getReader();
  let size = 0;

  /** Passes on parts until the body ends or is past `limit`. */
  async function read(limit: number, keep: (part: Uint8Array, offset: number) => void) {
    const reading = async () => {
      while (reader && size <= limit) {
        const { done, value } = await reader.read();
        if (done) break;
        if (size + value.length <= most) keep(value, size);
        size += value.length;
      }
    };
    const outcome = await within(context.clock, UPLOAD_SECONDS * SECOND, reading()).catch(() => TIMED_OUT);
    if (outcome === TIMED_OUT) {
      reader?.cancel().catch(() => {});
      return INCOMPLETE;
    }
    if (size <= most) return undefined;
    // So that the rest can be discarded once the refusal is on its way.
    reader?.releaseLock();
    return TOO_LARGE;
  }

  // Without Content-Length, only reading tells a small body from a large one.
  const start: Uint8Array[] = [];
  const early = await read(SMALL_BODY_BYTES, (part) => start.push(part));
  if (early) return early;
  if (size <= SMALL_BODY_BYTES) return use(Buffer.concat(start));

  const lease = await takeRoom(context, allowance.room, allowance.accountId, most).catch((error: unknown) => {
    reader?.releaseLock();
    throw error;
  });
  try {
    const whole = new Uint8Array(most);
    whole.set(Buffer.concat(start));
    const failure = await read(most, (part, offset) => whole.set(part, offset));
    if (failure) return failure;
    lease.bytes = size;
    return await use(whole.subarray(0, size));
  } finally {
    lease.release();
  }
}
