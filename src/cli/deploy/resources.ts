import type { Config } from "../config.ts";
import { Failure } from "../failure.ts";
import { isInteractive, type Wrangler } from "./wrangler.ts";

type Listed = { uuid: string; name: string };

const listDatabases = async (wrangler: Wrangler): Promise<Listed[]> =>
  JSON.parse(await wrangler.read("d1", "list", "--json"));

/** The ids, by binding, of the configured databases that the account already has. */
export async function findDatabases(wrangler: Wrangler) {
  const listed = await listDatabases(wrangler).catch(async (error) => {
    if (!isInteractive()) throw error;
    // On a terminal, the same command offers to log in and to choose an account.
    await wrangler.show("d1", "list");
    return listDatabases(wrangler);
  });

  const ids: Record<string, string> = {};
  for (const { binding, database_id, database_name } of wrangler.config.d1_databases) {
    const found = listed.find(({ uuid, name }) => (database_id ? uuid === database_id : name === database_name));
    if (found) ids[binding] = found.uuid;
    else if (database_id) throw new Failure(`This account has no database ${database_id} (${binding}).`);
  }
  refuseUnboundLog(wrangler.config, listed, Object.values(ids));
  return ids;
}

/** Deploying from a file that lacks a log database would hide every message in it. */
function refuseUnboundLog(config: Config, listed: Listed[], bound: string[]) {
  const prefix = `${config.d1_databases[0]?.database_name}-log-`;
  const unbound = listed.find(({ uuid, name }) => name.startsWith(prefix) && !bound.includes(uuid));
  if (!unbound) return;
  throw new Failure(
    `The account has the log database ${unbound.name}, which ${config.configPath} does not bind. Add it there, or pass your own file with --config.`,
  );
}

/** Creates the databases not in `ids`, and returns the ids of all. */
export async function createDatabases(wrangler: Wrangler, ids: Record<string, string>) {
  const missing = wrangler.config.d1_databases.filter(({ binding }) => !ids[binding]);
  for (const { database_name = "" } of missing) {
    console.log(`Creating database ${database_name}`);
    await wrangler.read("d1", "create", database_name, "--update-config=false");
  }
  return missing.length > 0 ? findDatabases(wrangler) : ids;
}

export function queueNames({ queues: { producers = [], consumers = [] } }: Config) {
  const names = [...producers, ...consumers].map(({ queue }) => queue);
  return [...new Set([...names, ...consumers.flatMap(({ dead_letter_queue }) => dead_letter_queue ?? [])])];
}

/** `wrangler deploy` creates a missing bucket by itself, but not a queue. */
export async function createQueues(wrangler: Wrangler) {
  for (const name of queueNames(wrangler.config)) {
    if ((await wrangler.readUnless(`Queue "${name}" does not exist`, "queues", "info", name)) !== undefined) continue;
    console.log(`Creating queue ${name}`);
    await wrangler.read("queues", "create", name);
  }
}

/** Whether the first database holds anything that an encryption key may protect. Being migrated is not enough. */
export async function holdsData(wrangler: Wrangler) {
  async function findsRow(query: string) {
    const printed = await wrangler.read("d1", "execute", "DB", "--remote", "--json", "--command", `${query} LIMIT 1`);
    return JSON.parse(printed)[0].results.length > 0;
  }
  return (
    (await findsRow("SELECT 1 FROM sqlite_master WHERE name = 'projects'")) &&
    findsRow(
      "SELECT 1 FROM projects UNION ALL SELECT 1 FROM messages UNION ALL SELECT 1 FROM accounts WHERE sealed IS NOT NULL",
    )
  );
}

export async function migrateDatabases(wrangler: Wrangler) {
  for (const { binding, database_name } of wrangler.config.d1_databases) {
    console.log(`Migrating database ${database_name}`);
    await wrangler.read("d1", "migrations", "apply", binding, "--remote");
  }
}
