import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { unstable_splitSqlQuery } from "wrangler";
import { type Config, databasesOf } from "../config.ts";
import { Failure } from "../failure.ts";
import { superviseWorkerd } from "./workerd.ts";

type Database = Awaited<ReturnType<Miniflare["getD1Database"]>>;

/** Migrates every database in a runtime of its own, so that no request or alarm ever meets an old schema. */
export async function migrate(config: Config, dataDirectory: string, output: NodeJS.WritableStream) {
  const databases = databasesOf(config);
  if (databases.length === 0) return;
  const miniflare = new Miniflare({
    cf: false,
    modules: true,
    script: "export default {}",
    d1Databases: databases.map(({ binding }) => binding),
    defaultPersistRoot: dataDirectory,
    handleRuntimeStdio: superviseWorkerd(output).attach,
  });
  try {
    for (const { binding, migrations_dir } of databases) {
      await applyPending(await miniflare.getD1Database(binding), migrations_dir);
    }
  } finally {
    await miniflare.dispose();
  }
}

async function applyPending(database: Database, folder: string) {
  await database.exec("CREATE TABLE IF NOT EXISTS d1_migrations (name TEXT PRIMARY KEY)");
  const applied = (await database.prepare("SELECT name FROM d1_migrations").raw()).flat();
  const pending = readdirSync(folder).filter((name) => name.endsWith(".sql") && !applied.includes(name));
  for (const name of pending.sort()) {
    const statements = unstable_splitSqlQuery(readFileSync(join(folder, name), "utf8"));
    const record = database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name);
    await database.batch([...statements.map((sql) => database.prepare(sql)), record]).catch((error: Error) => {
      throw new Failure(`Migration ${name} failed and was rolled back: ${error.message}`);
    });
  }
}
