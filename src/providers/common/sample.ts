import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { PROVIDERS } from "../index.ts";
import { Incoming } from "../reading/incoming.ts";
import { contentOf, signedUrls, TIME_FORMATS } from "../signatures/scheme.ts";
import type { SampleFields } from "../signatures/slots.ts";
import { schemeOf } from "./provider.ts";
import { secretsOf, type Verifier } from "./verifier.ts";

interface SampleRequest {
  kind: "request";
  method: "POST";
  headers: Record<string, string>;
  body: Uint8Array;
}

type Sample = SampleRequest | { kind: "unavailable"; message: string };

const unavailable = (message: string): Sample => ({ kind: "unavailable", message });

const finish = ({ headers, json, form }: SampleFields): SampleRequest => ({
  kind: "request",
  method: "POST",
  headers: { "content-type": form ? "application/x-www-form-urlencoded" : "application/json", ...headers },
  body: Buffer.from(form ? new URLSearchParams(form).toString() : JSON.stringify(json)),
});

/** Some providers put the type in a header. */
export const SAMPLE_TYPE = {
  form: /^[!-~]{1,255}$/,
  words: "A sample's type is 1 to 255 ASCII characters, without spaces.",
};

/** A small event with a new id, signed with the source's newest secret as its provider would sign it. */
export function sample(verifier: Verifier, { url, type, nowMs }: { url: string; type?: string; nowMs: number }) {
  const provider = PROVIDERS[verifier.provider];
  if (type && !SAMPLE_TYPE.form.test(type)) return unavailable(SAMPLE_TYPE.words);
  const fields = provider.sample({ type: type || provider.sampleType, id: randomUUID(), nowMs });
  if (!provider.secret) return finish(fields);

  const [secret] = secretsOf(verifier);
  if (!secret) return unavailable("This source has no secret yet, so there is nothing to sign with.");
  const scheme = schemeOf(provider.secret, secret, verifier.settings);
  if (!scheme.algorithm.sign) {
    return unavailable("This source holds a public key, which cannot sign. Send a test event from the provider.");
  }

  const timestamp = scheme.timestamp ? TIME_FORMATS[scheme.timestamp.format].write(nowMs) : "";
  scheme.timestamp?.slot.write(fields, timestamp);
  const unsigned = finish(fields);
  const request = new Incoming({ ...unsigned, url, headers: new Headers(unsigned.headers) });
  const [signedUrl = url] = signedUrls(scheme, url, verifier.settings.public_url);
  const content = contentOf(scheme, request, timestamp, signedUrl);
  if ("cause" in content) return unavailable(content.message);
  scheme.signature.write(fields, scheme.algorithm.sign(secret, content));
  return finish(fields);
}
