import { and, desc, eq, sql } from "drizzle-orm";
import { beforeCursor, type ConfigDb, type IdPage } from "./db.ts";
import { addFollowUps, addFollowUpsFor } from "./follow-ups.queries.ts";
import { type Account, type ApiKey, accounts, apiKeys, endpoints } from "./schema.ts";

/** The first migration creates it. Its id sorts before every generated one. */
export const DEFAULT_ACCOUNT_ID = "acc_00000000000default";

export async function insertAccount(db: ConfigDb, account: Account, key: ApiKey): Promise<void> {
  await db.batch([db.insert(accounts).values(account), db.insert(apiKeys).values(key)]);
}

export const findAccount = (db: ConfigDb, id: string): Promise<Account | undefined> =>
  db.select().from(accounts).where(eq(accounts.id, id)).get();

export const listAccounts = (db: ConfigDb, page: IdPage): Promise<Account[]> =>
  db.select().from(accounts).where(beforeCursor(accounts.id, page)).orderBy(desc(accounts.id)).limit(page.limit);

export const updateAccount = (db: ConfigDb, id: string, fields: Partial<Account>): Promise<Account | undefined> =>
  db
    .update(accounts)
    .set({ ...fields, id })
    .where(eq(accounts.id, id))
    .returning()
    .get();

/** Undefined if the account has changed since it was read. */
export async function replaceCallbackSecret(db: ConfigDb, account: Account, sealed: string, now: number) {
  const [[saved]] = await db.batch([
    db
      .update(accounts)
      .set({ sealed, version: account.version + 1 })
      .where(and(eq(accounts.id, account.id), eq(accounts.version, account.version)))
      .returning(),
    addFollowUps(db, [account.id], now),
  ]);
  return saved;
}

export async function insertApiKey(db: ConfigDb, key: ApiKey): Promise<void> {
  await db.insert(apiKeys).values(key);
}

export const findApiKey = (db: ConfigDb, id: string): Promise<ApiKey | undefined> =>
  db.select().from(apiKeys).where(eq(apiKeys.id, id)).get();

export const listApiKeys = (db: ConfigDb, accountId: string, page: IdPage): Promise<ApiKey[]> =>
  db
    .select()
    .from(apiKeys)
    .where(and(eq(apiKeys.accountId, accountId), beforeCursor(apiKeys.id, page)))
    .orderBy(desc(apiKeys.id))
    .limit(page.limit);

/** Gives the ids of the listeners that were connected with it, or undefined if there is no such key. */
export async function deleteApiKey(db: ConfigDb, accountId: string, id: string, now: number) {
  const itsListeners = sql`${eq(endpoints.accountId, accountId)} and ${eq(endpoints.listenerKey, id)}`;
  const [deleted, , listeners] = await db.batch([
    db
      .delete(apiKeys)
      .where(and(eq(apiKeys.accountId, accountId), eq(apiKeys.id, id)))
      .returning(),
    addFollowUpsFor(db, endpoints, itsListeners, now),
    db
      .update(endpoints)
      .set({ listenerKey: null, version: sql`${endpoints.version} + 1` })
      .where(itsListeners)
      .returning({ id: endpoints.id }),
  ]);
  return deleted.length > 0 ? listeners.map((listener) => listener.id) : undefined;
}
