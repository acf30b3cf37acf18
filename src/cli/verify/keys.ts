import { createHash, createHmac, createPublicKey, verify } from "node:crypto";

export interface Signed {
  id: string;
  timestamp: string;
  /** The `webhook-signature` header. */
  signatures: string;
  body: Buffer;
}

export interface Key {
  signed(request: Signed): boolean;
  /** Whether it made this `x-webhook-signature`, which covers the body alone. */
  signedBody(body: Buffer, header: string): boolean;
}

const versioned = (signatures: string, version: string) =>
  signatures.split(/\s+/).flatMap((each) => (each.startsWith(`${version},`) ? each.slice(version.length + 1) : []));

export function hmacKey(key: Buffer): Key {
  const hmac = () => createHmac("sha256", key);
  return {
    signed: ({ id, timestamp, signatures, body }) =>
      versioned(signatures, "v1").includes(hmac().update(`${id}.${timestamp}.`).update(body).digest("base64")),
    signedBody: (body, header) => header === `sha256=${hmac().update(body).digest("hex")}`,
  };
}

export function ed25519Key(bytes: Buffer, endpointId: string): Key {
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") } });
  return {
    signed({ id, timestamp, signatures, body }) {
      const digest = createHash("sha256").update(`${endpointId}.${id}.${timestamp}.`).update(body).digest();
      return versioned(signatures, "v2a").some((each) => verify(null, digest, key, Buffer.from(each, "base64")));
    },
    signedBody: () => false,
  };
}

export const hasVersion = (signatures: string, version: string) => versioned(signatures, version).length > 0;
