/* Secrets as people paste them: out of an env file, a YAML or JSON file, a PEM file or a web page. */

const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;
const ARMOUR = /-----(BEGIN|END) [A-Z ]+-----/g;
const NAME = /[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[\w. -]{0,64}?(?:SECRET|KEY|TOKEN|[Ss]ecret|[Kk]ey|[Tt]oken)[\w.-]{0,64}/;
/** It takes a name that reads like one and a value of some length, so the tail of a secret never passes for all of it. */
const ASSIGNMENT = new RegExp(
  String.raw`^(?:export\s+|set\s+|\$env:)?(["']?)(?:${NAME.source})\1\s*(?:=|:(?=[\s"'])|\t)\s*([^=\s].{5,}?)(?:\s+#.*)?$`,
  "s",
);
const QUOTED = /^["'`“‘«](.+)["'`”’»][,;]?$/s;
/** Supabase shows the signature's version before the secret. A prefix is doubled by pasting after it. */
const BEFORE_PREFIX = /^(v1,|whsec_)(?=whsec_)/;
/** A line that is a word, or that starts a secret of its own. */
const LABEL = /^([A-Z]?[a-z_-]{3,}|[A-Z_-]{4,})$|[Ss]ecret|[Tt]oken|^wh(sec|sk|pk)_/;
/** A secret that is known by its prefix, with words before it, or with words or punctuation after it. */
const IN_SENTENCE =
  /^(?!whsec_).*[\s"'`(](wh(sec|sk|pk)|pdl_ntfset|polar_whs)_|^(whsec|pdl_ntfset|polar_whs)_[\w+/=-]{8,}(\s|[.,;:)"'`]+(\s|$))/i;

const unquoted = (text: string) => QUOTED.exec(text)?.[1]?.trim() ?? text;

function valueIn(pasted: string): string {
  const line = pasted.replace(INVISIBLE, "").trim();
  return unquoted(ASSIGNMENT.exec(line)?.[2] ?? ASSIGNMENT.exec(unquoted(line))?.[2] ?? line);
}

/** Whether the lines are one base64 key, and not a key beside a label or another key. */
function isWrappedKey(text: string): boolean {
  const body = text.replace(/^wh(sec|sk|pk)_/, "");
  const lines = body.split(/\s*\n\s*/);
  const [first = "", last = "", key] = [lines[0], lines.at(-1), lines.join("")];
  if (!/^[\w+/-]+={0,2}$/.test(key) || key.length % 4 !== 0 || lines.some((line) => LABEL.test(line))) return false;
  // The widths at which tools wrap base64.
  if ([64, 76].includes(first.length)) return !/^[\da-f]+$/i.test(first);
  const isPadded = key.endsWith("=");
  const mayBeWhole = first.length >= 24 && first.length % 4 === 0 && !(isPadded && last.length < 24);
  return (isPadded || body !== text) && !mayBeWhole;
}

/** The secret without what was copied along with it. */
export function unwrap(pasted: string): string {
  const value = valueIn(pasted);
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
  if (/^\{\s*["'].*\}$/s.test(secret)) return "This is a JSON object. Give the secret alone.";
  // A public key's own form is checked once its lines are joined.
  const hasOtherLines = !isPublicKey && valueIn(pasted).includes("\n") && !isWrappedKey(valueIn(pasted));
  if (hasOtherLines || /\n.*(= ?["']?\w|: )|^\s*#.*\n/.test(pasted.trim()))
    return "This has several lines. Give the secret alone, on one line.";
  if (/[\t\r]/.test(secret)) return "This has a tab or line break inside it. Give the secret alone.";
  if (/^[A-Z\d]+(_[A-Z\d]+)+=(""|'')?$/.test(secret)) return "This is a variable's name, with no value after it.";
  if (/^\$(\{.+\}|[A-Z\d]+(_[A-Z\d]+)+)$|^<[\w -]+>$/.test(secret)) return "This is a placeholder. Give its value.";
  if (/…|[•●]{4}|^whsec_\w*\*{3}|^[a-z]+_\w*\.\.\.\w*$/.test(secret))
    return "This is shortened or masked. Reveal the secret, and copy all of it.";
  if (IN_SENTENCE.test(secret)) return "Other text or a stray character came with the secret. Give the secret alone.";
  return /^https?:\/\//.test(secret) ? "This is a URL, not a secret." : undefined;
}
