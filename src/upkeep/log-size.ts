import { DEFAULT_ACCOUNT_ID, findAccount } from "../config/accounts.queries.ts";
import { countProjectsByShard } from "../config/projects.queries.ts";
import { toMonth } from "../core/clock.ts";
import type { Context } from "../dependencies.ts";
import { bindingName, sizeInBytes } from "../log/db.ts";
import { queueEmail } from "./emails.queries.ts";

export const D1_LIMIT_BYTES = 10e9;
const NEARLY_FULL = 0.7;

export const logSizes = (context: Context) =>
  context.logs.all(async (db, shard) => {
    const bytes = await sizeInBytes(db);
    return [{ shard, binding: bindingName(shard), bytes, nearlyFull: bytes >= NEARLY_FULL * D1_LIMIT_BYTES }];
  });

/** The bindings of the log databases that projects are in, but that the Worker no longer has. */
export async function unboundLogs(context: Context): Promise<string[]> {
  const used = await countProjectsByShard(context.config);
  return used.filter(({ shard }) => !context.logs.byShard.has(shard)).map(({ shard }) => bindingName(shard));
}

/** The log database for a new project: of those with room, the one with the fewest projects. */
export async function chooseShard(context: Context): Promise<number> {
  if (context.logs.byShard.size === 1) return 0;
  const sizes = await logSizes(context);
  const counts = new Map((await countProjectsByShard(context.config)).map(({ shard, count }) => [shard, count]));
  const roomy = sizes.filter(({ nearlyFull }) => !nearlyFull);
  roomy.sort((a, b) => (counts.get(a.shard) ?? 0) - (counts.get(b.shard) ?? 0));
  return (roomy[0] ?? sizes.sort((a, b) => a.bytes - b.bytes)[0])?.shard ?? 0;
}

export const operatorAddress = async (context: Context) =>
  context.settings.operatorEmail ?? (await findAccount(context.config, DEFAULT_ACCOUNT_ID))?.notifyEmail;

/** Emails the operator, once a month for each database that is nearly full. */
export async function warnOfFullLogs(context: Context): Promise<void> {
  const createdAt = context.clock.now();
  for (const { binding, bytes, nearlyFull } of await logSizes(context)) {
    // With no one to tell yet, the month's one email must not be used up.
    if (!nearlyFull || !(await operatorAddress(context))) continue;
    const id = `${binding}/${toMonth(createdAt)}`;
    await queueEmail(context.config, { id, subject: binding, letter: { fullLog: { binding, bytes } }, createdAt });
  }
}
