import { join } from "node:path";
import { readSecrets, writeSecrets } from "../secrets-file.ts";
import { generateSecret } from "../settings.ts";

/** The same from run to run, so that the receiver is configured once. */
export function keptSecret(state: string): string {
  const file = join(state, "listen.json");
  const { secret: kept } = readSecrets(file);
  if (kept) return kept;
  const secret = generateSecret().slice(0, 48);
  writeSecrets(file, { secret });
  return secret;
}

export const standardForm = (secret: string) =>
  secret.startsWith("whsec_") ? secret : `whsec_${Buffer.from(secret).toString("base64")}`;
