import { and, desc, eq } from "drizzle-orm";
import { among, beforeCursor, type ConfigDb, type IdPage } from "./db.ts";
import { type EventType, eventTypes } from "./schema.ts";

const inAccount = (accountId: string) => eq(eventTypes.accountId, accountId);

export function saveEventType(db: ConfigDb, entry: EventType): Promise<EventType> {
  const { description, schema, example } = entry;
  return db
    .insert(eventTypes)
    .values(entry)
    .onConflictDoUpdate({ target: [eventTypes.accountId, eventTypes.type], set: { description, schema, example } })
    .returning()
    .get();
}

export const findEventTypes = (db: ConfigDb, accountId: string, types: string[]): Promise<EventType[]> =>
  db
    .select()
    .from(eventTypes)
    .where(and(inAccount(accountId), among(eventTypes.type, types)));

export const listEventTypes = (db: ConfigDb, accountId: string, page: IdPage): Promise<EventType[]> =>
  db
    .select()
    .from(eventTypes)
    .where(and(inAccount(accountId), beforeCursor(eventTypes.id, page)))
    .orderBy(desc(eventTypes.id))
    .limit(page.limit);

export const deleteEventType = (db: ConfigDb, accountId: string, type: string): Promise<EventType | undefined> =>
  db
    .delete(eventTypes)
    .where(and(inAccount(accountId), eq(eventTypes.type, type)))
    .returning()
    .get();
