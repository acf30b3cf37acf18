import { WorkerEntrypoint } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import { z } from "@hono/zod-openapi";
import type {
  BatchMessage,
  NewMessage,
  Publisher as PublisherApi,
  PublishOptions,
  PublishResult,
} from "../client/publisher.ts";
import { spliceJson } from "../client/splice-json.ts";
import { adminCaller } from "../config/access.ts";
import { HooklineError, invalid } from "../core/errors.ts";
import type { Dependencies, Env } from "../dependencies.ts";
import { toRefusal } from "./errors.ts";
import { check } from "./request.ts";
import { IdempotencyKey, Reference } from "./v1/fields.ts";
import { withWireNames } from "./v1/names.ts";
import { BATCH_LIMIT, BatchInput, MessageInput, publishBatch, publishOne } from "./v1/publish.ts";

/** The message as the HTTP API would get it, so that both ways in make the same checks. */
function toJson(given: NewMessage, at = ""): string {
  if (typeof given !== "object" || given === null) throw invalid(at.slice(0, -1) || "message", "Expected an object.");
  const { payload_text, ...message } = given;
  if (payload_text !== undefined && message.payload !== undefined) {
    throw invalid(`${at}payload_text`, "Give payload or payload_text, not both.");
  }
  try {
    if (payload_text === undefined) return JSON.stringify(message);
    JSON.parse(payload_text);
    return spliceJson(message, { payload: payload_text });
  } catch {
    throw invalid(at + (payload_text === undefined ? "payload" : "payload_text"), "This is not JSON.");
  }
}

function batchToJson(messages: NewMessage[]): string {
  if (!Array.isArray(messages)) throw invalid("messages", "Expected an array.");
  return `{"messages":[${messages.map((message, index) => toJson(message, `messages.${index}.`))}]}`;
}

// Callers in plain JavaScript have no compiler to catch a misspelt option, which would lose their idempotency.
const Options = z.object({
  options: z.strictObject({ account: Reference.optional(), idempotency_key: IdempotencyKey }),
});
const ProjectArgument = z.object({ project: Reference });

async function submit<T>(
  deps: Dependencies,
  options: PublishOptions,
  toText: () => string,
  work: (submission: Omit<Parameters<typeof publishBatch>[0], "body">, value: unknown) => Promise<T>,
): Promise<PublishResult<T>> {
  try {
    const text = toText();
    if (Buffer.byteLength(text) > BATCH_LIMIT.bytes) throw new HooklineError("request.too_large", BATCH_LIMIT.words);
    const { account, idempotency_key: idempotencyKey } = check(Options, { options }).options;
    const caller = await adminCaller(deps, account);
    return { ok: true, data: await work({ deps, caller, text, idempotencyKey }, JSON.parse(text)) };
  } catch (error) {
    const { code, message, field } = toRefusal(deps, withWireNames(error));
    deps.logger("refused", { route: "Publisher", code });
    return { ok: false, error: { code, message, field } };
  }
}

/** Lets another Worker publish through a service binding, with no token and no HTTP. */
export function definePublisher(dependenciesFor: (env: Env) => Dependencies) {
  return class Publisher extends WorkerEntrypoint<Env> implements PublisherApi {
    publish(project: string, message: NewMessage, options: PublishOptions = {}) {
      return submit(
        dependenciesFor(this.env),
        options,
        () => toJson(message),
        (submission, value) =>
          publishOne(check(ProjectArgument, { project }).project, { ...submission, body: check(MessageInput, value) }),
      );
    }

    publishBatch(messages: BatchMessage[], options: PublishOptions = {}) {
      return submit(
        dependenciesFor(this.env),
        options,
        () => batchToJson(messages),
        (submission, value) => publishBatch({ ...submission, body: check(BatchInput, value) }),
      );
    }
  };
}
