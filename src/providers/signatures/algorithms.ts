import { Buffer } from "node:buffer";
import { createHash, createHmac, createPublicKey, createVerify, timingSafeEqual, verify } from "node:crypto";

/** Signed content comes in parts, so that a large body is never copied to put a timestamp before it. */
export type Parts = (string | Uint8Array)[];
export type Encoding = "hex" | "base64";

export interface Algorithm {
  /** Whether any of the signatures is this secret's. */
  matches(secret: string, parts: Parts, signatures: string[]): boolean;
  /** Absent where the source holds only a public key. */
  sign?(secret: string, parts: Parts): string;
  /** Why this text cannot be a key. */
  problem?(secret: string): string | undefined;
}

function fed<Sink extends { update(part: string | Uint8Array): unknown }>(sink: Sink, parts: Parts): Sink {
  for (const part of parts) sink.update(part);
  return sink;
}

export const sha256 = (parts: Parts): Buffer => fed(createHash("sha256"), parts).digest();

export const mac = (key: string | Uint8Array, parts: Parts, hash = "sha256"): Buffer =>
  fed(createHmac(hash, key), parts).digest();

/** Compares digests, so the time taken shows neither the secret's content nor its length. */
export const isSameSecret = (a: string, b: string): boolean => timingSafeEqual(sha256([a]), sha256([b]));

/** `Buffer.from` skips what it cannot read; here that gives undefined. */
export function decode(text: string, encoding: Encoding): Buffer | undefined {
  const form = encoding === "hex" ? /^([0-9a-f]{2})+$/i : /^[\w+/-]{2,}={0,2}$/;
  return form.test(text) ? Buffer.from(text, encoding) : undefined;
}

/** The keys that a secret may stand for. The first one signs. */
export type Keys = (secret: string) => [string | Buffer, ...(string | Buffer)[]];

export function hmac(hash: string, encoding: Encoding, keys: Keys = (secret) => [secret]): Algorithm {
  return {
    sign: (secret, parts) => mac(keys(secret)[0], parts, hash).toString(encoding),
    matches: (secret, parts, signatures) =>
      keys(secret).some((key) => {
        const expected = mac(key, parts, hash);
        return signatures.some((signature) => {
          const given = decode(signature, encoding);
          return given?.length === expected.length && timingSafeEqual(given, expected);
        });
      }),
  };
}

/** The request carries the secret itself. */
export const token: Algorithm = {
  sign: (secret) => secret,
  matches: (secret, _parts, given) => given.some((text) => isSameSecret(text, secret)),
};

const SPKI_ED25519 = Buffer.from("302a300506032b6570032100", "hex");
/** Each one costs a verification, and a sender needs one per key in use. */
const MOST_SIGNATURES = 8;

const publicKey = (der: Buffer) => createPublicKey({ key: der, format: "der", type: "spki" });

export function ed25519(encoding: Encoding, prefix = ""): Algorithm {
  function bytesOf(secret: string): Buffer {
    const text = secret.slice(prefix.length);
    // What is inside a PEM file.
    if (text.startsWith(SPKI_ED25519.toString("base64")))
      return Buffer.from(text, "base64").subarray(SPKI_ED25519.length);
    return decode(text, encoding) ?? Buffer.alloc(0);
  }
  return {
    problem: (secret) =>
      bytesOf(secret).length === 32 ? undefined : `An Ed25519 public key is 32 bytes in ${encoding}.`,
    matches(secret, parts, signatures) {
      const key = publicKey(Buffer.concat([SPKI_ED25519, bytesOf(secret)]));
      // Ed25519 cannot be fed in parts.
      const content = Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
      return signatures.slice(0, MOST_SIGNATURES).some((signature) => {
        const given = decode(signature, encoding);
        return given?.length === 64 && verify(null, content, key, given);
      });
    },
  };
}

/** The key is base64 SPKI, as inside a PEM file. */
function ecKey(secret: string) {
  try {
    const key = publicKey(Buffer.from(secret, "base64"));
    return key.asymmetricKeyType === "ec" ? key : undefined;
  } catch {
    return undefined;
  }
}

export const ecdsa: Algorithm = {
  problem: (secret) => (ecKey(secret) ? undefined : "This is not an ECDSA public key. One starts with MFkw."),
  matches(secret, parts, [signature = ""]) {
    const key = ecKey(secret);
    const given = decode(signature, "base64");
    return key !== undefined && given !== undefined && fed(createVerify("sha256"), parts).verify(key, given);
  },
};
