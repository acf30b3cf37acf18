import { type Refusal, refuse } from "../common/verdict.ts";
import type { Incoming } from "../reading/incoming.ts";

export interface SampleFields {
  headers?: Record<string, string>;
  json?: object;
  form?: Record<string, string>;
}

/** Where a request carries a signature or a timestamp. */
export interface Slot {
  /** At least one value, or why there is none. */
  read(request: Incoming): string[] | Refusal;
  write(fields: SampleFields, value: string): void;
}

/** A header's value after `prefix`. With a separator, the header is a list, and other entries are skipped. */
export function inHeader(name: string, prefix = "", separator?: string): Slot {
  return {
    read(request) {
      const text = request.header(name);
      if (!text) {
        return refuse("header_missing", `The ${name} header is missing. Check that the sender has a secret set.`);
      }
      const values = (separator ? text.split(separator) : [text])
        .map((entry) => entry.trim())
        .filter((entry) => entry.startsWith(prefix))
        .map((entry) => entry.slice(prefix.length));
      if (values.length > 0) return values;
      return refuse("signature_malformed", `The ${name} header has no value that starts with "${prefix}".`);
    },
    write(fields, value) {
      const earlier = fields.headers?.[name];
      fields.headers = { ...fields.headers, [name]: (earlier ? earlier + separator : "") + prefix + value };
    },
  };
}

/** A value in the body, wherever `find` looks for it. */
export function inBody(name: string, find: (request: Incoming) => (string | undefined)[], write: Slot["write"]): Slot {
  return {
    read(request) {
      const values = find(request).filter((value) => value !== undefined);
      return values.length > 0 ? values : refuse("signature_malformed", `The body has no ${name}.`);
    },
    write,
  };
}
