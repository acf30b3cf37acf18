import { Buffer } from "node:buffer";
import { type Clock, SECOND, within } from "../core/clock.ts";
import { describeFault } from "../core/errors.ts";
import { causeOfThrow, causeOfTimeout } from "../core/failure-cause.ts";
import { LIMITS } from "../core/limits.ts";
import type { Sender } from "./ports.ts";

/** The status has decided the outcome by then, so the body gets only a moment. */
export const RESPONSE_BODY_MS = SECOND;

/** The start of the body: what has come by the time it ends, breaks, fills the limit or runs out of time. */
async function readStart(response: Response, clock: Clock): Promise<string> {
  if (response.headers.get("content-length") === "0" || !response.body) return "";
  const reader = response.body.getReader();
  const parts: Uint8Array[] = [];
  let size = 0;
  const readAll = async () => {
    while (size < LIMITS.responseBytes) {
      const { done, value } = await reader.read();
      if (done) return true;
      parts.push(value);
      size += value.length;
    }
    return false;
  };
  const ended = await within(clock, RESPONSE_BODY_MS, readAll()).catch(() => true);
  if (ended !== true) reader.cancel().catch(() => {});
  return Buffer.concat(parts, Math.min(size, LIMITS.responseBytes)).toString();
}

export function httpSender(request: (url: string, init: RequestInit) => Promise<Response>, clock: Clock): Sender {
  return async ({ url, headers, body, timeoutMs }) => {
    const abort = new AbortController();
    const cancelTimeout = clock.after(timeoutMs, () => abort.abort());
    let response: Response;
    try {
      response = await request(url, { method: "POST", headers, body, redirect: "manual", signal: abort.signal });
    } catch (error) {
      const cause = abort.signal.aborted ? causeOfTimeout(timeoutMs) : causeOfThrow(describeFault(error));
      if (cause === null) throw error;
      return { status: null, error: cause };
    } finally {
      cancelTimeout();
    }
    const retryAfter = response.headers.get("retry-after");
    return { status: response.status, retryAfter, body: await readStart(response, clock) };
  };
}
