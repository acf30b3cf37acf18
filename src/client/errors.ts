import type { components } from "./schema.ts";

type Refusal = components["schemas"]["Error"]["error"];
export type ErrorCode = Refusal["code"];

/** Hookline answered, and refused. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly code: ErrorCode;
  /** The path of the field at fault, such as `messages.3.type`. */
  readonly field: string | undefined;
  /** Finds the request in the Worker's log. */
  readonly request_id: string;

  constructor(status: number, refusal: Refusal) {
    super(refusal.message);
    this.status = status;
    this.code = refusal.code;
    this.field = refusal.field;
    this.request_id = refusal.request_id;
  }
}

/** No answer came from Hookline, so a write may or may not have happened. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  /** `unexpected` is an answer from something else, such as a proxy's error page or a redirect. */
  readonly code: "timeout" | "network" | "unexpected";
  readonly status: number | undefined;

  constructor(code: ConnectionError["code"], message: string, details: { status?: number; cause?: unknown } = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.status = details.status;
  }
}

/** An argument that was refused before anything was sent. */
export class ArgumentError extends TypeError {
  override readonly name = "ArgumentError";
}

/** Whether the same request could succeed later. */
export function isTransient(error: unknown): error is ApiError | ConnectionError {
  if (!(error instanceof ApiError || error instanceof ConnectionError)) return false;
  if (error.code === "service.not_configured" || error.code === "service.wrong_encryption_key") return false;
  return error.status === undefined || error.status === 408 || error.status === 429 || error.status >= 500;
}
