import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { unstable_splitSqlQuery } from "wrangler";
import { type Config, databasesOf } from "../config.ts";
import { Failure } from "../failure.ts";
import { superviseWorkerd } from "./workerd.ts";

/** Runs statements as one transaction, and gives the rows of the last. */
type Transact = (statements: string[]) => Promise<Record<string, unknown>[]>;

// Not Miniflare's own proxy to a database, whose synchronous calls now and then fail on a busy machine.
const RUNNER = `export default {
  async fetch(request, env) {
    const { binding, statements } = await request.json();
    return env[binding].batch(statements.map((sql) => env[binding].prepare(sql))).then(
      (results) => Response.json(results.at(-1).results),
      (error) => new Response(error.message, { status: 500 }),
    );
  },
};`;

/** Migrates every database in a runtime of its own, so that no request or alarm ever meets an old schema. */
export async function migrate(config: Config, dataDirectory: string, output: NodeJS.WritableStream) {
  const databases = databasesOf(config);
  if (databases.length === 0) return;
  const miniflare = new Miniflare({
    cf: false,
    modules: true,
    script: RUNNER,
    d1Databases: databases.map(({ binding }) => binding),
    defaultPersistRoot: dataDirectory,
    handleRuntimeStdio: superviseWorkerd(output).attach,
  });
  try {
    for (const { binding, migrations_dir } of databases) {
      const transact: Transact = async (statements) => {
        const body = JSON.stringify({ binding, statements });
        const response = await miniflare.dispatchFetch("http://localhost", { method: "POST", body });
        if (!response.ok) throw new Error(await response.text());
        return (await response.json()) as Record<string, unknown>[];
      };
      await applyPending(transact, migrations_dir);
    }
  } finally {
    await miniflare.dispose();
  }
}

async function applyPending(transact: Transact, folder: string) {
  const applied = await transact([
    "CREATE TABLE IF NOT EXISTS d1_migrations (name TEXT PRIMARY KEY)",
    "SELECT name FROM d1_migrations",
  ]);
  const pending = readdirSync(folder).filter(
    (name) => name.endsWith(".sql") && !applied.some((row) => row.name === name),
  );
  for (const name of pending.sort()) {
    const statements = unstable_splitSqlQuery(readFileSync(join(folder, name), "utf8"));
    const record = `INSERT INTO d1_migrations (name) VALUES ('${name.replaceAll("'", "''")}')`;
    await transact([...statements, record]).catch((error: Error) => {
      throw new Failure(`Migration ${name} failed and was rolled back: ${error.message}`);
    });
  }
}
