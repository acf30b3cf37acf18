/* A signing secret that its owner gives, as it was typed or pasted. */
import { Buffer } from "node:buffer";
import { invalid } from "./errors.ts";
import { isMask } from "./mask.ts";
import { pasteProblem, unwrap } from "./pasted-secret.ts";

const SHORTEST_BYTES = 16;
const PREFIXED = /^(?:whsec_\s*|whsk_(?=whsk_))*(whsec|whsk|whpk)_(.*)$/s;
const BASE64 = /^[\w+/-]*={0,2}$/;

/** Why a secret that is used as text may have been meant otherwise. */
export type SecretDoubt = "base64" | "wrapped";

const refuse = (reason: string) => invalid("secret", reason);

/** With no prefix the secret is text, every character of it. Only a line break proves that more came along. */
function read(pasted: string): { prefix?: string; text: string } {
  const unwrapped = unwrap(pasted);
  const [, prefix, encoded = ""] = PREFIXED.exec(unwrapped) ?? [];
  return prefix ? { prefix, text: encoded } : { text: /[\t\r\n]/.test(pasted) ? unwrapped : pasted };
}

function decode(encoded: string, prefix: string): Buffer {
  if (!BASE64.test(encoded) || encoded.replace(/=+$/, "").length % 4 === 1) {
    throw refuse(`What follows ${prefix}_ must be base64. Look for a space, or a missing or stray character.`);
  }
  return Buffer.from(encoded, "base64");
}

/** The HMAC key, or the Ed25519 seed. */
export function keyOfSecret(pasted: string, isEd25519: boolean, replaces: boolean): Buffer {
  if (isMask("secret", unwrap(pasted), replaces))
    throw refuse("This is a mask. Give the secret itself, or none to have one made.");
  if (pasted.includes("-----BEGIN "))
    throw refuse("This is a PEM key. A secret is text, or whsec_ or whsk_ and base64.");
  const problem = pasteProblem(pasted, false);
  if (problem) throw refuse(problem);
  const { prefix, text } = read(pasted);
  if (!prefix && /^\W*wh(sec|sk|pk)_/i.test(text)) {
    throw refuse("Give the secret alone, with nothing before its prefix, and the prefix in lower case.");
  }
  if (isEd25519) {
    const seed = prefix === "whsk" ? decode(text, prefix) : null;
    if (seed?.length !== 32) throw refuse("An ed25519 secret is whsk_ and a 32-byte seed in base64.");
    return seed;
  }
  if (prefix && prefix !== "whsec") throw refuse('This is an Ed25519 key, but the signature is "hmac".');
  if (/\p{Cc}/u.test(text)) throw refuse("A secret has no tab or line break inside it.");
  const key = prefix ? decode(text, prefix) : Buffer.from(text);
  if (key.length < SHORTEST_BYTES) throw refuse(`A secret needs at least ${SHORTEST_BYTES} bytes.`);
  return key;
}

/** Base64 has capitals all through it, which hex and words do not. */
function looksLikeBase64(text: string): boolean {
  if (!BASE64.test(text) || Buffer.byteLength(text, "base64") < SHORTEST_BYTES) return false;
  if (text.endsWith("=")) return text.length % 4 === 0;
  const isWhole = Buffer.from(text, "base64").toString("base64url") === text.replaceAll("+", "-").replaceAll("/", "_");
  return isWhole && /[g-z]/.test(text) && text.replace(/[^A-Z]/g, "").length >= text.length / 6;
}

export function doubtAbout(pasted: string | undefined): SecretDoubt | null {
  const { prefix, text } = read(pasted ?? "");
  if (prefix) return null;
  if (text !== unwrap(text) || /\Wwhsec_/.test(text)) return "wrapped";
  return looksLikeBase64(text) ? "base64" : null;
}

const IF_MEANT = "If it is meant as it is, give it in its whsec_ form to end this warning.";

export const DOUBTS: Record<SecretDoubt, string> = {
  base64: `The secret looks like base64 but has no whsec_ prefix, so its text is the key. If the receiver decodes it, give it again with whsec_ before it. ${IF_MEANT}`,
  wrapped: `The secret is used as text, with the white space, quotes or name around it. If those came along by mistake, give it again without them. ${IF_MEANT}`,
};
