// Compiled by `npm run typecheck` with the types of a Worker, and never run.
import { ApiError, createClient, type Message, type Publisher } from "../../src/client/index.ts";

const hookline = createClient({ url: "https://hooks.example.com", token: "token" });

const { id, standard_webhooks_secret } = await hookline.endpoints.create("demo", { url: "https://example.com" });
standard_webhooks_secret satisfies string;
(await hookline.endpoints.delete(id)) satisfies undefined;
for await (const message of hookline.messages.list({ status: "held" })) message satisfies Message;

await hookline.projects.create({}, { idempotency_key: "mine" });

// @ts-expect-error: only what creates or sends takes a key
hookline.projects.update("demo", {}, { idempotency_key: "mine" });
// @ts-expect-error: an endpoint needs a URL
hookline.endpoints.create("demo", {});
// @ts-expect-error: no such status
hookline.messages.list({ status: "lost" });
// @ts-expect-error: the id is missing
hookline.projects.get();
// @ts-expect-error: a payload is a value or text, not both
hookline.publish("demo", { type: "a", payload: 1, payload_text: "1" });
// @ts-expect-error: no such code
export const isMisspelt = (error: unknown) => error instanceof ApiError && error.code === "not_found";

export async function throughBinding(binding: Publisher) {
  const result = await binding.publish("demo", { type: "a", payload_text: "1.10" });
  return result.ok ? result.data.id : result.error.code;
}
