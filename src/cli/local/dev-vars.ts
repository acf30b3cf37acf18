import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unstable_getVarsForDev } from "wrangler";
import { OPTIONAL_SETTINGS, SECRETS } from "../settings.ts";
import { secretsIn } from "./state.ts";

/** Hookline's settings in a `.dev.vars` file: the one beside `--config`, or else the one in this directory. */
export function readDevVars(config: string | undefined, state: string): Record<string, string> {
  const file = [dirname(config ?? "."), "."].map((folder) => resolve(folder, ".dev.vars")).find(existsSync);
  if (!file) return {};
  // Wrangler looks beside the configuration file that it is given, which need not exist.
  const all = unstable_getVarsForDev(join(dirname(file), "wrangler.toml"), undefined, {}, undefined, true);
  // The file may also serve a Worker of the user's own, and a blank line copied from the example sets nothing.
  const vars = Object.fromEntries(
    [...SECRETS, ...OPTIONAL_SETTINGS].flatMap((name) => (all[name]?.value ? [[name, String(all[name].value)]] : [])),
  );
  // What was stored before the file gave a key stays readable.
  const generatedKey = secretsIn(state).ENCRYPTION_KEY;
  if (vars.ENCRYPTION_KEY && generatedKey) vars.ENCRYPTION_KEY += `,${generatedKey}`;
  return vars;
}
