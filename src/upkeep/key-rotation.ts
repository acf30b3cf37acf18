import type { Context } from "../dependencies.ts";
import { countCallbackKeys } from "../log/totals.ts";
import { countByKey, reseal, SEALED_TABLES, sealedUnder } from "./key-rotation.queries.ts";

const STEP = 200;

/** Moves some stored secrets from the older listed keys to the first. */
export async function resealSecrets(context: Context): Promise<void> {
  const { vault, config } = context;
  const older = vault.keyIds.slice(1);
  if (older.length === 0) return;
  for (const table of SEALED_TABLES) {
    const rows = (await sealedUnder(config, table, older, STEP)).map(({ id, sealed }) => ({
      id,
      before: sealed,
      after: vault.seal(id, vault.open(id, sealed)),
    }));
    if (rows.length > 0) await reseal(config, table, rows, context.clock.now());
  }
}

/** How many stored secrets are under an older listed key, and how many under one that is not listed at all. */
export async function countSecretsByKey(context: Context) {
  const counts = { onOldKeys: 0, unreadable: 0 };
  // A callback's credentials are never moved, so they need their key until it is delivered or exhausted.
  const groups = await countCallbackKeys(context.logs.get(0));
  for (const table of SEALED_TABLES) groups.push(...(await countByKey(context.config, table)));
  for (const { keyId, count } of groups) {
    const position = context.vault.keyIds.indexOf(keyId);
    if (position !== 0) counts[position > 0 ? "onOldKeys" : "unreadable"] += count;
  }
  return counts;
}
