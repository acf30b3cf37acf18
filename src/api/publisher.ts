import { WorkerEntrypoint } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import { type ErrorCode, HooklineError, invalid } from "../core/errors.ts";
import { adminCaller } from "../services/access.ts";
import type { Context, Env } from "../services/context.ts";
import { toRefusal } from "./errors.ts";
import { checkIdempotencyKey } from "./fields.ts";
import { BATCH_LIMIT, BatchInput, MessageInput, publishBatch, publishOne, type Receipt } from "./publish.ts";
import { check } from "./request.ts";

/** The payload is a value, or JSON text in `payload_text` where its exact characters matter. */
export type Message = { type: string; event_id?: string; deliver_at?: string } & (
  | { payload: unknown; payload_text?: never }
  | { payload?: never; payload_text: string }
);

export interface PublishOptions {
  /** The default account unless given. */
  account?: string;
  idempotency_key?: string;
}

/** A refusal is returned, not thrown, because RPC would strip an error of its code. */
export type PublishResult<T> =
  { ok: true; data: T } | { ok: false; error: { code: ErrorCode; message: string; field?: string } };

/** What a service binding to the `Publisher` entrypoint offers. */
export interface PublisherApi {
  publish(project: string, message: Message, options?: PublishOptions): Promise<PublishResult<Receipt>>;
  publishBatch(
    messages: (Message & { project: string })[],
    options?: PublishOptions,
  ): Promise<PublishResult<Receipt[]>>;
}

/** The message as the HTTP API would get it, so that both doors make the same checks. */
function toJson({ payload_text, ...message }: Message): string {
  try {
    if (payload_text === undefined) return JSON.stringify(message);
    JSON.parse(payload_text);
    return `${JSON.stringify({ ...message, payload: 0 }).slice(0, -1)},"payload":${payload_text}}`;
  } catch {
    throw invalid(payload_text === undefined ? "payload" : "payload_text", "This is not JSON.");
  }
}

async function submit<T>(
  context: Context,
  options: PublishOptions,
  toText: () => string,
  work: (submission: Omit<Parameters<typeof publishBatch>[0], "body">, value: unknown) => Promise<T>,
): Promise<PublishResult<T>> {
  try {
    const text = toText();
    if (Buffer.byteLength(text) > BATCH_LIMIT.bytes) throw new HooklineError("request.too_large", BATCH_LIMIT.words);
    const caller = await adminCaller(context, options.account);
    const idempotencyKey = checkIdempotencyKey(options.idempotency_key);
    return { ok: true, data: await work({ context, caller, text, idempotencyKey }, JSON.parse(text)) };
  } catch (error) {
    const { code, message, field } = toRefusal(context, error);
    context.log("refused", { route: "Publisher", code });
    return { ok: false, error: { code, message, field } };
  }
}

/** Lets another Worker publish through a service binding, with no token and no HTTP. */
export function definePublisher(contextFor: (env: Env) => Context) {
  return class Publisher extends WorkerEntrypoint<Env> implements PublisherApi {
    publish(project: string, message: Message, options: PublishOptions = {}) {
      return submit(
        contextFor(this.env),
        options,
        () => toJson(message),
        (submission, value) => publishOne(project, { ...submission, body: check(MessageInput, value) }),
      );
    }

    publishBatch(messages: (Message & { project: string })[], options: PublishOptions = {}) {
      return submit(
        contextFor(this.env),
        options,
        () => `{"messages":[${messages.map(toJson)}]}`,
        (submission, value) => publishBatch({ ...submission, body: check(BatchInput, value) }),
      );
    }
  };
}
