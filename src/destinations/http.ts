import { Buffer } from "node:buffer";
import { type Clock, within } from "../core/clock.ts";
import { describeFault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { retryAfterMs } from "../core/retry.ts";
import { type UrlRules, urlProblem } from "../core/url-guard.ts";
import type { Needs } from "../dependencies.ts";
import { ANSWER_BODY_MS, type Answer, type Destination } from "./destination.ts";
import { causeOfStatus, causeOfThrow, causeOfTimeout } from "./failure-cause.ts";

const KINDS: Record<number, Answer["kind"]> = { 410: "gone", 429: "throttled", 502: "throttled", 504: "throttled" };

/** What an HTTP response means for a delivery. */
export function answerOf(status: number, retryAfter: string | null, responseBody: string, now: number): Answer {
  const error = causeOfStatus(status);
  const wait = status === 429 || status === 503 ? retryAfterMs(retryAfter, now) : 0;
  return {
    kind: error ? (KINDS[status] ?? "retry") : "ok",
    statusCode: status,
    error,
    responseBody,
    retryAfterMs: wait,
  };
}

export const noAnswer = (error: string): Answer => ({
  kind: "retry",
  statusCode: null,
  error,
  responseBody: null,
  retryAfterMs: 0,
});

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
  const ended = await within(clock, ANSWER_BODY_MS, readAll()).catch(() => true);
  if (ended !== true) reader.cancel().catch(() => {});
  return Buffer.concat(parts, Math.min(size, LIMITS.responseBytes)).toString();
}

export function httpDestination(deps: Needs<"clock" | "fetch">, rules: UrlRules): Destination {
  const { clock } = deps;
  /** The last URL that passed the guard, whose verdict depends on nothing that can change while the object runs. */
  let allowed: string | undefined;
  return {
    isReady: () => true,
    async send({ url, headers, body, timeoutMs }) {
      const problem = url === allowed ? null : urlProblem(url, rules);
      if (problem) return noAnswer(`Not sent: ${problem}`);
      allowed = url;
      const abort = new AbortController();
      const cancelTimeout = clock.after(timeoutMs, () => abort.abort());
      let response: Response;
      try {
        response = await deps.fetch(url, { method: "POST", headers, body, redirect: "manual", signal: abort.signal });
      } catch (error) {
        const cause = abort.signal.aborted ? causeOfTimeout(timeoutMs) : causeOfThrow(describeFault(error));
        if (cause === null) throw error;
        return noAnswer(cause);
      } finally {
        cancelTimeout();
      }
      return answerOf(
        response.status,
        response.headers.get("retry-after"),
        await readStart(response, clock),
        clock.now(),
      );
    },
  };
}
