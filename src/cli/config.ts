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

const NEWER_OBJECTS = { ROUTER: "RouterObject", SENDER: "SenderObject" };

/** A copy of wrangler.toml from before these objects still works, so what it lacks is only a warning. */
export function warnOfMissingObjects({ configPath, durable_objects, migrations }: Config) {
  let version = 2;
  while (migrations.some(({ tag }) => tag === `v${version}`)) version++;
  const unbound = Object.entries(NEWER_OBJECTS).filter(
    ([name]) => !durable_objects.bindings.some((each) => each.name === name),
  );
  const unmigrated = Object.values(NEWER_OBJECTS).filter(
    (name) => !migrations.some((each) => each.new_sqlite_classes?.includes(name)),
  );
  const missing = [
    ...unbound.map(
      ([name, className]) => `[[durable_objects.bindings]]\nname = "${name}"\nclass_name = "${className}"`,
    ),
    ...(unmigrated.length > 0
      ? [`[[migrations]]\ntag = "v${version}"\nnew_sqlite_classes = ["${unmigrated.join('", "')}"]`]
      : []),
  ];
  if (missing.length === 0) return;
  note(`warning: ${configPath} lacks the ROUTER or SENDER binding, or their migration.
Hookline works without them, but a project with many endpoints can then delay others, and no endpoint gets more than five
requests at a time. Add these lines at the end of the file. If its main is an entry of your own, export the classes from that too.

${missing.join("\n\n")}
`);
}
