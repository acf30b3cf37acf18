/* Reads a few strings and numbers out of JSON bytes, so that a long integer keeps its digits. */
import type { Buffer } from "node:buffer";
import { ARRAY, membersOf, OBJECT, QUOTE, skipSpace, valueAt, valuesFrom } from "../../core/json-scanner.ts";

/** Member names from the outside in. A `*` stands for every element of an array. */
export type Path = readonly string[];

const LONGEST_SCALAR = 64 * 1024;

function isNamed(json: Buffer, member: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) if (json[member + 1 + i] !== name.charCodeAt(i)) return false;
  return json[member + 1 + name.length] === QUOTE;
}

function scalar(json: Buffer, start: number, end: number): string | undefined {
  if (end - start > LONGEST_SCALAR) return undefined;
  const text = json.toString("utf8", start, end);
  if (/^-?\d[\d.eE+-]*$/.test(text)) return text;
  try {
    return json[start] === QUOTE ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The strings and numbers at a path, as text. Of two members with one name, the first counts. */
export function* valuesAt(json: Buffer, [name, ...rest]: Path, from = 0): Generator<string, undefined> {
  const start = skipSpace(json, from);
  if (name === undefined) {
    const value = scalar(json, start, valueAt(json, start).end);
    if (value) yield value;
  } else if (name === "*" && json[start] === ARRAY) {
    for (const element of valuesFrom(json, start + 1)) yield* valuesAt(json, rest, element.start);
  } else if (json[start] === OBJECT) {
    for (const { nameStart, value } of membersOf(json, start)) {
      if (isNamed(json, nameStart, name)) return yield* valuesAt(json, rest, value.start);
    }
  }
}

/** The names of the outermost object's members. */
export function* memberNames(json: Buffer): Generator<string | undefined> {
  const start = skipSpace(json, 0);
  if (json[start] !== OBJECT) return;
  for (const { nameStart, nameEnd } of membersOf(json, start)) yield scalar(json, nameStart, nameEnd);
}
