import type { Schemas } from "./types.ts";

type Details = Partial<Omit<Schemas["Error"]["error"], "message">> & { status?: number };

/** A refusal by the API, or by a form before it calls the API. */
export class ApiError extends Error {
  readonly status?: number;
  readonly code?: Details["code"];
  readonly field?: string;
  readonly requestId?: string;

  constructor(message: string, { status, code, field, request_id }: Details = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.field = field;
    this.requestId = request_id;
  }

  /** Asking again would give the same answer. */
  get isFinal() {
    return this.status !== undefined && this.status < 500;
  }

  static async from(response: Response) {
    const { status } = response;
    const body: Partial<Schemas["Error"]> | null = await response.json().catch(() => null);
    return new ApiError(body?.error?.message ?? `The server answered HTTP ${status}.`, { ...body?.error, status });
  }
}
