import { type KeyRing, newKey, rotate } from "../core/signing-keys.ts";
import type { Secrets } from "../core/target.ts";
import type { Context } from "../dependencies.ts";
import { targetsDueBefore } from "../log/outbox.ts";
import { replaceCallbackSecret } from "./accounts.queries.ts";
import { getAccount } from "./accounts.ts";
import type { Rotation } from "./endpoints.ts";
import type { Account } from "./schema.ts";
import { syncTargets } from "./sync.ts";
import { untilSaved } from "./until-saved.ts";

function save(context: Context, account: Account, keys: KeyRing): Promise<Account | undefined> {
  const secrets: Secrets = { keys, headers: {}, credentials: null };
  return replaceCallbackSecret(context.config, account, context.vault.seal(account.id, secrets), context.clock.now());
}

/** The account, given a callback secret if it had none. */
export const accountWithSecret = (context: Context, accountId: string): Promise<Account> =>
  untilSaved(async () => {
    const account = await getAccount(context, accountId);
    return account.sealed ? account : save(context, account, [newKey("hmac", context.random)]);
  });

export const callbackKeysOf = (context: Context, account: Account): KeyRing =>
  context.vault.open<Secrets>(account.id, account.sealed ?? "").keys;

/** Brings the secret to the callbacks that are waiting for a retry. */
export async function syncCallbacks(context: Context, accountId: string): Promise<void> {
  await syncTargets(context, await targetsDueBefore(context.logs.get(0), Number.MAX_SAFE_INTEGER, accountId));
}

export async function rotateCallbackSecret(context: Context, accountId: string, { secret, overlapMs }: Rotation) {
  const next = newKey("hmac", context.random, secret);
  const saved = await untilSaved(async () => {
    const account = await getAccount(context, accountId);
    const now = context.clock.now();
    return save(
      context,
      account,
      account.sealed ? rotate(callbackKeysOf(context, account), next, now, overlapMs) : [next],
    );
  });
  await syncCallbacks(context, accountId);
  return saved;
}
