import { Failure } from "../failure.ts";
import { readSecrets, writeSecrets } from "../secrets-file.ts";
import { fromEnvironment, generateSecret, SECRETS } from "../settings.ts";
import type { Wrangler } from "./wrangler.ts";

const MIN_LENGTH = 32;

/** The secrets that the deployed Worker lacks. An error is never taken for "none": that would replace the key. */
export async function missingSecrets(wrangler: Wrangler) {
  const listed = await wrangler.readUnless(`Worker "${wrangler.config.name}" not found`, "secret", "list");
  const present = (JSON.parse(listed ?? "[]") as { name: string }[]).map(({ name }) => name);
  for (const name of Object.keys(fromEnvironment(present))) {
    console.log(`The Worker keeps its ${name}. To change it, use \`wrangler secret put\`.`);
  }
  const missing = SECRETS.filter((name) => !present.includes(name));
  for (const [name, value] of Object.entries(fromEnvironment(missing))) {
    if (value.split(",").some((part) => part.trim().length < MIN_LENGTH)) {
      throw new Failure(
        `${name} in the environment is shorter than ${MIN_LENGTH} characters. Unset it to have one made.`,
      );
    }
  }
  return missing;
}

/**
 * Values for the missing secrets: from the environment, else from an earlier run, else new. Cloudflare never shows a
 * secret again, so new ones are saved to `file` before they are used.
 */
export async function chooseSecrets(missing: string[], file: string, hasData: () => Promise<boolean>) {
  const saved = readSecrets(file);
  const given = fromEnvironment(missing);
  const unknown = missing.filter((name) => !given[name] && !saved[name]);

  if (unknown.includes("ENCRYPTION_KEY") && (await hasData())) {
    throw new Failure(
      "The database has been used before, but the Worker has no ENCRYPTION_KEY. Set the old key in the environment: a new one cannot read the stored signing secrets.",
    );
  }
  if (unknown.length > 0 && process.env.CI) {
    throw new Failure(
      `Set ${unknown.join(" and ")} in the environment. A secret made in CI would be lost with the job.`,
    );
  }

  const generated = Object.fromEntries(unknown.map((name) => [name, generateSecret()]));
  if (unknown.length > 0) writeSecrets(file, { ...saved, ...generated });
  const known = Object.entries({ ...saved, ...generated, ...given });
  return Object.fromEntries(known.filter(([name]) => missing.includes(name)));
}
