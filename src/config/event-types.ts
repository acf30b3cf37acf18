import { notFound } from "../core/errors.ts";
import { compileSchema, type PayloadCheck } from "../core/payload-schema.ts";
import type { Context } from "../dependencies.ts";
import * as store from "./event-types.queries.ts";
import type { EventType } from "./schema.ts";

/** `schema` and `example` are JSON text. */
export async function saveEventType(context: Context, entry: Omit<EventType, "id" | "createdAt">): Promise<EventType> {
  const check = entry.schema === null ? null : compileSchema(entry.schema);
  if (entry.example !== null) check?.(entry.example, "example");
  const identity = { id: context.ids.next("evt"), createdAt: context.clock.now() };
  const saved = await store.saveEventType(context.config, { ...entry, ...identity });
  context.cache.clear();
  return saved;
}

export const findEventType = async (context: Context, accountId: string, type: string) =>
  (await store.findEventTypes(context.config, accountId, [type]))[0];

export async function deleteEventType(context: Context, accountId: string, type: string): Promise<void> {
  const deleted = await store.deleteEventType(context.config, accountId, type);
  context.cache.clear();
  if (!deleted) throw notFound("event type");
}

/** Each type's check, or null where it has no schema. Possibly a few seconds old. */
export const cachedChecks = (context: Context, accountId: string, types: string[]) =>
  context.cache.getMany<PayloadCheck | null>(`schema ${accountId}`, types, async (missing) => {
    const entries = await store.findEventTypes(context.config, accountId, missing);
    return missing.map((type) => {
      const schema = entries.find((entry) => entry.type === type)?.schema;
      return [type, schema ? compileSchema(schema) : null] as const;
    });
  });
