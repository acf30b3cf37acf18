import { type KeyRing, newKey, rotate } from "../core/signing-keys.ts";
import type { Secrets } from "../core/target.ts";
import type { Needs } from "../dependencies.ts";
import { replaceCallbackSecret } from "./accounts.queries.ts";
import { getAccount } from "./accounts.ts";
import type { Rotation } from "./endpoints.ts";
import type { Account } from "./schema.ts";
import { syncTargets } from "./sync.ts";
import { untilSaved } from "./until-saved.ts";

type Deps = Needs<"callObject" | "clock" | "db" | "fault" | "log" | "random" | "vault">;

function save(deps: Needs<"clock" | "db" | "vault">, account: Account, keys: KeyRing): Promise<Account | undefined> {
  const secrets: Secrets = { keys, headers: {}, credentials: null };
  return replaceCallbackSecret(deps.db, account, deps.vault.seal(account.id, secrets), deps.clock.now());
}

/** The account, given a callback secret if it had none. */
export const accountWithSecret = (deps: Deps, accountId: string): Promise<Account> =>
  untilSaved(async () => {
    const account = await getAccount(deps, accountId);
    return account.sealed ? account : save(deps, account, [newKey("hmac", deps.random)]);
  });

export const callbackKeysOf = (deps: Needs<"vault">, account: Account): KeyRing =>
  deps.vault.open<Secrets>(account.id, account.sealed ?? "").keys;

/** Brings the secret to the callbacks that are waiting for a retry. */
export async function syncCallbacks(deps: Deps, accountId: string): Promise<void> {
  await syncTargets(deps, await deps.log.callbackTargets(accountId));
}

export async function rotateCallbackSecret(deps: Deps, accountId: string, { secret, overlapMs }: Rotation) {
  const next = newKey("hmac", deps.random, secret);
  const saved = await untilSaved(async () => {
    const account = await getAccount(deps, accountId);
    const now = deps.clock.now();
    return save(deps, account, account.sealed ? rotate(callbackKeysOf(deps, account), next, now, overlapMs) : [next]);
  });
  await syncCallbacks(deps, accountId);
  return saved;
}
