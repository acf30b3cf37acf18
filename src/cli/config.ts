import { dirname, resolve } from "node:path";
import { type Unstable_Config, unstable_readConfig } from "wrangler";
import { Failure } from "./failure.ts";
import { note } from "./terminal.ts";

export type Config = Unstable_Config;

export function readConfig(file: string): Config {
  try {
    return unstable_readConfig({ config: resolve(file) }, { hideWarnings: true });
  } catch (error) {
    throw new Failure(`Cannot use ${file}: ${(error as Error).message}`);
  }
}

/** Resolves a path written in the configuration file. */
export const configuredPath = (config: Config, path: string) => resolve(dirname(config.configPath ?? "."), path);

/** Every D1 database with its migrations. A log database needs no `migrations_dir`: it shares the first one's. */
export function databasesOf(config: Config) {
  const shared = config.d1_databases[0]?.migrations_dir ?? "migrations";
  return config.d1_databases.map((database) => ({
    ...database,
    migrations_dir: configuredPath(config, database.migrations_dir ?? shared),
  }));
}

/** A copy of wrangler.toml from before the router still works, so what it lacks is only a warning. */
export function warnOfMissingRouter({ configPath, durable_objects, migrations }: Config) {
  let version = 2;
  while (migrations.some(({ tag }) => tag === `v${version}`)) version++;
  const missing = [
    !durable_objects.bindings.some(({ name }) => name === "ROUTER") &&
      '[[durable_objects.bindings]]\nname = "ROUTER"\nclass_name = "RouterObject"',
    !migrations.some(({ new_sqlite_classes }) => new_sqlite_classes?.includes("RouterObject")) &&
      `[[migrations]]\ntag = "v${version}"\nnew_sqlite_classes = ["RouterObject"]`,
  ].filter(Boolean);
  if (missing.length === 0) return;
  note(`warning: ${configPath} lacks the ROUTER binding or its migration.
Hookline works without the binding, but a project with many endpoints can then delay others.
Add these lines at the end of the file. If its main is an entry of your own, export RouterObject from that too.

${missing.join("\n\n")}
`);
}
