/*
 * Finds a few members in JSON bytes without decoding or building the rest, so a 25 MiB body takes no extra memory
 * and a long integer keeps its digits. It does not validate: on other bytes it finds what it can, and always ends.
 */
import type { Buffer } from "node:buffer";

/** Member names from the outside in. A `*` stands for every element of an array. */
export type Path = readonly string[];

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const ARRAY = 0x5b;
const OBJECT = 0x7b;
const LONGEST_SCALAR = 64 * 1024;
const closes = (byte?: number) => byte === 0x5d || byte === 0x7d;

function skipSpace(json: Buffer, from: number): number {
  let at = from;
  while (at < json.length && (json[at] as number) <= 0x20) at++;
  return at;
}

function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

/** The comma or bracket that follows the value. */
function endOfValue(json: Buffer, start: number): number {
  let at = start;
  for (let depth = 0; at < json.length; ) {
    const byte = json[at];
    if (depth === 0 && (byte === COMMA || closes(byte))) break;
    if (byte === ARRAY || byte === OBJECT) depth++;
    else if (closes(byte)) depth--;
    at = byte === QUOTE ? endOfString(json, at) : at + 1;
  }
  return at;
}

/** Where each member or element of the object or array at `start` begins. */
function* children(json: Buffer, start: number): Generator<number> {
  let at = start;
  do {
    at = skipSpace(json, at + 1);
    yield at;
    at = endOfValue(json, at);
  } while (json[at] === COMMA);
}

function isNamed(json: Buffer, member: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) if (json[member + 1 + i] !== name.charCodeAt(i)) return false;
  return json[member + 1 + name.length] === QUOTE;
}

function scalar(json: Buffer, start: number, end: number): string | undefined {
  if (end - start > LONGEST_SCALAR) return undefined;
  const text = json.toString("utf8", start, end).trimEnd();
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
    const value = scalar(json, start, endOfValue(json, start));
    if (value) yield value;
  } else if (name === "*" && json[start] === ARRAY) {
    for (const element of children(json, start)) yield* valuesAt(json, rest, element);
  } else if (json[start] === OBJECT) {
    for (const member of children(json, start)) {
      if (json[member] !== QUOTE) return;
      if (isNamed(json, member, name))
        return yield* valuesAt(json, rest, skipSpace(json, member + name.length + 2) + 1);
    }
  }
}

/** The names of the outermost object's members. */
export function* memberNames(json: Buffer): Generator<string | undefined> {
  const start = skipSpace(json, 0);
  if (json[start] !== OBJECT) return;
  for (const member of children(json, start)) yield scalar(json, member, endOfString(json, member));
}
