import { dirname, resolve } from "node:path";
import { type Unstable_Config, unstable_readConfig } from "wrangler";
import { Failure } from "./failure.ts";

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
