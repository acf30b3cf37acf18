import { ArgumentError } from "./errors.ts";
import { spliceJson } from "./splice-json.ts";

/** A member given as a value, or as JSON text under `NAME_text` where its exact characters matter. */
export type ValueOrText<Name extends string> =
  | ({ [Key in Name]: unknown } & { [Key in `${Name}_text`]?: never })
  | ({ [Key in Name]?: never } & { [Key in `${Name}_text`]: string });

/** The object as JSON, with the text of `NAME_text` written untouched as the member `NAME`. */
export function exactJson(object: object, name: string): string {
  const { [`${name}_text`]: text, ...rest } = object as Record<string, unknown>;
  if (text === undefined) return JSON.stringify(rest);
  if (rest[name] !== undefined) throw new ArgumentError(`Give ${name} or ${name}_text, not both.`);
  try {
    // Text that is not one whole value could add members of its own to the request.
    JSON.parse(text as string);
  } catch (cause) {
    throw new ArgumentError(`${name}_text is not JSON text.`, { cause });
  }
  return spliceJson(rest, { [name]: text as string });
}
