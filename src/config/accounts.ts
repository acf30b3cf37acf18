import { notFound } from "../core/errors.ts";
import type { Context } from "../dependencies.ts";
import { newApiKey } from "./access.ts";
import * as store from "./accounts.queries.ts";
import type { Account, ApiKey } from "./schema.ts";

export type AccountFields = Partial<Pick<Account, "name" | "notifyEmail" | "freeQuota">>;

export async function createAccount(context: Context, fields: AccountFields) {
  const account: Account = {
    id: context.ids.next("acc"),
    createdAt: context.clock.now(),
    name: fields.name ?? null,
    notifyEmail: fields.notifyEmail ?? null,
    freeQuota: fields.freeQuota ?? null,
    sealed: null,
    version: 1,
  };
  const { key, token } = newApiKey(context, account.id, "First key", "full");
  await store.insertAccount(context.config, account, key);
  return { account, token };
}

export async function getAccount(context: Context, id: string): Promise<Account> {
  const account = await store.findAccount(context.config, id);
  if (!account) throw notFound("account");
  return account;
}

export async function updateAccount(context: Context, id: string, fields: AccountFields): Promise<Account> {
  const account = await store.updateAccount(context.config, id, fields);
  if (!account) throw notFound("account");
  return account;
}

export const freeQuotaOf = (context: Context, account: Account): number =>
  account.freeQuota ?? context.settings.freeQuota;

export async function createApiKey(context: Context, accountId: string, name: string | null, scope: ApiKey["scope"]) {
  const created = newApiKey(context, accountId, name, scope);
  await store.insertApiKey(context.config, created.key);
  return created;
}

export async function revokeApiKey(context: Context, accountId: string, id: string): Promise<void> {
  const deleted = await store.deleteApiKey(context.config, accountId, id);
  context.cache.clear();
  if (!deleted) throw notFound("API key");
}
