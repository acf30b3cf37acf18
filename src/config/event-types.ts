import { notFound } from "../core/errors.ts";
import { compileSchema } from "../core/payload-schema.ts";
import type { Needs } from "../dependencies.ts";
import * as store from "./event-types.queries.ts";
import type { EventType } from "./schema.ts";

/** `schema` and `example` are JSON text. */
export async function saveEventType(
  deps: Needs<"cache" | "clock" | "db" | "ids">,
  entry: Omit<EventType, "id" | "createdAt">,
): Promise<EventType> {
  const check = entry.schema === null ? null : compileSchema(entry.schema);
  if (entry.example !== null) check?.(entry.example, "example");
  const identity = { id: deps.ids.next("evt"), createdAt: deps.clock.now() };
  const saved = await store.saveEventType(deps.db, { ...entry, ...identity });
  deps.cache.clear(entry.accountId);
  return saved;
}

export const findEventType = async (deps: Needs<"db">, accountId: string, type: string) =>
  (await store.findEventTypes(deps.db, accountId, [type]))[0];

export async function deleteEventType(deps: Needs<"cache" | "db">, accountId: string, type: string): Promise<void> {
  const deleted = await store.deleteEventType(deps.db, accountId, type);
  deps.cache.clear(accountId);
  if (!deleted) throw notFound("event type");
}

/** Each type's check, or null where it has no schema. Possibly a few seconds old. */
export const cachedChecks = (deps: Needs<"cache" | "db">, accountId: string, types: string[]) =>
  deps.cache.getMany(`schema ${accountId}`, types, async (missing) => {
    const entries = await store.findEventTypes(deps.db, accountId, missing);
    return missing.map((type) => {
      const schema = entries.find((entry) => entry.type === type)?.schema;
      return [type, { accountId, check: schema ? compileSchema(schema) : null }] as const;
    });
  });
