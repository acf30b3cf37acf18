import { Buffer } from "node:buffer";
import { type Clock, SECOND, TIMED_OUT, within } from "../core/clock.ts";
import { HooklineError } from "../core/errors.ts";
import { formatBytes, LIMITS } from "../core/limits.ts";
import { type RoomName, SMALL_BODY_BYTES, type UploadMemory } from "../platform/upload-memory.ts";
import { type Refusal, refuse } from "../providers/common/verdict.ts";
import { parseJson } from "./request.ts";

/** A sender that stalls must not keep the room from others. */
const UPLOAD_SECONDS = 20;

const TOO_LARGE = Symbol("too large");
const INCOMPLETE = Symbol("incomplete");
const INCOMPLETE_WORDS = `The body broke off, or took over ${UPLOAD_SECONDS} seconds to arrive.`;

export interface UploadDependencies {
  clock: Clock;
  uploads: UploadMemory;
}

interface Allowance {
  bytes: number;
  room: RoomName;
  sender: string;
}

/**
 * Reads a request's body and lends it to `use`. A large one first waits for room in the isolate, and is read straight
 * into its one buffer. Reading stops as soon as it is known to be past the limit, with or without `Content-Length`.
 */
async function withBody<T>(
  { clock, uploads }: UploadDependencies,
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
    const outcome = await within(clock, UPLOAD_SECONDS * SECOND, reading()).catch(() => TIMED_OUT);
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

  const lease = await uploads.take(allowance.room, allowance.sender, most).catch((error: unknown) => {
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

/** Lends a request to a source to `use`, or says why its body was not read. */
export async function withInboundBody<T>(
  dependencies: UploadDependencies,
  request: Request,
  sourceId: string,
  use: (body: Uint8Array) => Promise<T>,
): Promise<T | Refusal> {
  const outcome = await withBody(
    dependencies,
    request,
    { bytes: LIMITS.inboundBytes, room: "inbound", sender: sourceId },
    use,
  );
  if (outcome === TOO_LARGE)
    return refuse("body_too_large", `A request's body takes at most ${formatBytes(LIMITS.inboundBytes)}.`);
  return outcome === INCOMPLETE ? refuse("body_incomplete", INCOMPLETE_WORDS) : outcome;
}

/** Lends an API request's JSON to `use`, or throws why it was not read. */
export async function withJsonBody<T>(
  dependencies: UploadDependencies,
  request: Request,
  { sender, limit }: { sender: string; limit: { bytes: number; words: string } },
  use: (json: { text: string; value: unknown }) => Promise<T>,
): Promise<T> {
  const outcome = await withBody(dependencies, request, { bytes: limit.bytes, room: "json", sender }, (bytes) =>
    use(parseJson(bytes)),
  );
  if (outcome === TOO_LARGE) throw new HooklineError("request.too_large", `The request is too large. ${limit.words}`);
  if (outcome === INCOMPLETE) throw new HooklineError("request.unreadable", INCOMPLETE_WORDS);
  return outcome;
}
