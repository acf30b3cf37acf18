import type { ProviderName } from "../index.ts";
import type { Settings } from "./provider.ts";

/** What a source verifies its requests with. */
export interface Verifier {
  provider: ProviderName;
  /** None yet, one, or two during a change, newest first. */
  secrets: string[];
  settings: Settings;
}

/** White space around a secret mostly comes from pasting it, but may belong to it, so both forms count. */
export const secretsOf = ({ secrets }: Verifier): string[] => [
  ...new Set(secrets.flatMap((secret) => (secret.trim() ? [secret.trim(), secret] : []))),
];
