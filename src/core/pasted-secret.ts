/* Secrets as people paste them: out of an env file, a YAML or JSON file, a PEM file or a web page. */

const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;
const ARMOUR = /-----(BEGIN|END) [A-Z ]+-----/g;
const NAME = /[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[\w. -]{0,64}?(?:SECRET|KEY|TOKEN|[Ss]ecret|[Kk]ey|[Tt]oken)[\w.-]{0,64}/;
/** It takes a name that reads like one and a value of some length, so the tail of a secret never passes for all of it. */
const ASSIGNMENT = new RegExp(
  String.raw`^(?:export\s+|set\s+|\$env:)?(["']?)(?:${NAME.source})\1\s*(?:=|:(?=[\s"']))\s*([^=\s].{5,}?)(?:\s+#.*)?$`,
  "s",
);
const QUOTED = /^["'`“‘«](.+)["'`”’»][,;]?$/s;
/** Supabase shows the signature's version before the secret. A prefix is doubled by pasting after it. */
const BEFORE_PREFIX = /^(v1,|whsec_)(?=whsec_)/;

const unquoted = (text: string) => QUOTED.exec(text)?.[1]?.trim() ?? text;

/** The secret without what was copied along with it. */
export function unwrap(pasted: string): string {
  const line = pasted.replace(INVISIBLE, "").trim();
  const value = unquoted(ASSIGNMENT.exec(line)?.[2] ?? ASSIGNMENT.exec(unquoted(line))?.[2] ?? line);
  const key = value.replace(ARMOUR, "");
  // A PEM file on one line has its line breaks written as \n.
  if (key !== value) return key.replace(/\\[rn]|\s/g, "");
  return value.replace(/\s*\n\s*/g, "").replace(BEFORE_PREFIX, "");
}

/** What was meant, first. Quotes or spaces may also belong to a secret that someone chose, so every form counts. */
export const formsOf = (pasted: string): string[] =>
  unwrap(pasted) ? [...new Set([unwrap(pasted), pasted.trim(), pasted])] : [];

/** Why no form of this text can be the secret. */
export function pasteProblem(pasted: string, isPublicKey: boolean): string | undefined {
  const secret = unwrap(pasted);
  if (pasted.search(ARMOUR) !== -1) {
    if (pasted.includes("PRIVATE KEY")) return "This is a private key. A source never needs one.";
    return isPublicKey ? undefined : "This is a PEM key, but the provider's secret is one line of text.";
  }
  if (/\n.*(= ?["']?\w|: )|^\s*#.*\n/.test(pasted.trim())) return "This has several lines. Give the secret alone.";
  if (/^[A-Z\d]+(_[A-Z\d]+)+=(""|'')?$/.test(secret)) return "This is a variable's name, with no value after it.";
  if (/^\$(\{.+\}|[A-Z\d]+(_[A-Z\d]+)+)$|^<[\w -]+>$/.test(secret)) return "This is a placeholder. Give its value.";
  if (/…|^[a-z]+_\w*\.\.\.\w*$/.test(secret)) return "This is shortened. Reveal the secret, and copy all of it.";
  return /^https?:\/\//.test(secret) ? "This is a URL, not a secret." : undefined;
}
