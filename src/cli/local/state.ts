import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../failure.ts";
import { generateSecret, SECRETS } from "../settings.ts";
import { tryLock } from "../setup/lock.js";

/** Creates the state directory and takes it for this process. Returns the function that gives it back. */
export async function claimState(directory: string) {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Failure(`Cannot use ${directory} as the state directory: ${(error as Error).message}`);
  }
  const release = await tryLock(directory);
  if (release) return release;
  throw new Failure(
    `The state directory ${directory} is in use by another Hookline. Stop that one, or choose another with --state.`,
  );
}

/** The directory's own secrets, generated on first use. */
export function storedSecrets(directory: string): Record<(typeof SECRETS)[number], string> {
  const file = join(directory, "secrets.json");
  if (!existsSync(file)) {
    const secrets = Object.fromEntries(SECRETS.map((name) => [name, generateSecret()]));
    writeFileSync(`${file}.new`, `${JSON.stringify(secrets, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw new Failure(`Cannot read ${file}: ${(error as Error).message}`);
  }
}
