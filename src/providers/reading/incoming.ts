import { Buffer } from "node:buffer";
import { sha256 } from "../signatures/algorithms.ts";
import { encodedField, multipartField } from "./form.ts";
import { type Path, valuesAt } from "./json.ts";

export interface InboundRequest {
  method: string;
  url: string;
  headers: Headers;
  body: Uint8Array;
}

/** A request as a provider's declaration reads it. Whatever is absent or empty is undefined. */
export class Incoming {
  readonly method: string;
  readonly url: string;
  readonly body: Buffer;
  readonly #headers: Headers;
  #json: Buffer | undefined;

  constructor({ method, url, headers, body }: InboundRequest) {
    this.method = method;
    this.url = url;
    this.body = Buffer.from(body.buffer, body.byteOffset, body.byteLength);
    this.#headers = headers;
  }

  header(name: string): string | undefined {
    return this.#headers.get(name) || undefined;
  }

  query(name: string): string | undefined {
    return new URLSearchParams(queryOf(this.url)).get(name) || undefined;
  }

  /** A field of a URL-encoded or multipart form. */
  field(name: string): string | undefined {
    const type = this.header("content-type")?.toLowerCase();
    if (type?.startsWith("application/x-www-form-urlencoded")) return encodedField(this.body, name);
    return type?.startsWith("multipart/form-data") ? multipartField(this.body, name) : undefined;
  }

  /** A string or number in the JSON body, or in the form field `payload`, where GitHub and Slack may put it. */
  json(...path: Path): string | undefined {
    return this.#values(path).next().value;
  }

  /** The type that a batch's events share, or `batch`, so that a filter can catch mixed ones. */
  batchType(...path: Path): string | undefined {
    let shared: string | undefined;
    for (const type of this.#values(path)) {
      shared ??= type;
      if (type !== shared) return "batch";
    }
    return shared;
  }

  /** An id for providers that send none, but whose bodies carry the event's own time or ids. */
  digest(): string {
    return sha256([this.body]).toString("hex");
  }

  #values(path: Path) {
    if (!this.#json) {
      const payload = this.field("payload");
      this.#json = payload ? Buffer.from(payload) : this.body;
    }
    return valuesAt(this.#json, path);
  }
}

/** With its question mark, and exactly as written: parsing the URL would respell what was signed. */
export const queryOf = (url: string): string => /\?.*/s.exec(url)?.[0] ?? "";
