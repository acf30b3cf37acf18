/*
 * Cuts pieces out of JSON text without re-serialising it, so key order, big integers and escapes survive.
 * Every function takes text that `JSON.parse` has accepted. That is why it can leap from quote to quote,
 * where a general tokenizer would decode each string and number on the way.
 */

export interface Slice {
  text: string;
  /** How deep its arrays and objects nest; 0 for a scalar. */
  depth: number;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const opens = (code: number) => code === 0x7b || code === 0x5b;
const closes = (code: number) => code === 0x7d || code === 0x5d;

function skipSpace(json: string, from: number): number {
  let at = from;
  while (json.charCodeAt(at) <= 0x20) at++;
  return at;
}

function endOfString(json: string, start: number): number {
  let at = start;
  for (;;) {
    at = json.indexOf('"', at + 1);
    let escapes = 0;
    while (json.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
}

function sliceValue(json: string, start: number): Slice {
  let at = start;
  let open = 0;
  let depth = 0;
  while (at < json.length) {
    const code = json.charCodeAt(at);
    if (open === 0 && (code === COMMA || code <= 0x20 || closes(code))) break;
    if (opens(code)) depth = Math.max(depth, ++open);
    else if (closes(code)) open--;
    at = code === QUOTE ? endOfString(json, at) : at + 1;
  }
  return { text: json.slice(start, at), depth };
}

/** Where the next member or element starts, or the closing bracket, after a value that ends at `end`. */
function afterValue(json: string, end: number): number {
  const at = skipSpace(json, end);
  return json.charCodeAt(at) === COMMA ? skipSpace(json, at + 1) : at;
}

const nameAt = (json: string, start: number, end: number): string => JSON.parse(json.slice(start, end));
const valueAfterName = (json: string, nameEnd: number) => skipSpace(json, skipSpace(json, nameEnd) + 1);

export const whole = (json: string): Slice => sliceValue(json, skipSpace(json, 0));

/** The value of an object's member. Of two with one name the last wins, as in `JSON.parse`. */
export function member(object: string, name: string): Slice | undefined {
  let found: Slice | undefined;
  for (let at = skipSpace(object, skipSpace(object, 0) + 1); object.charCodeAt(at) === QUOTE; ) {
    const nameEnd = endOfString(object, at);
    const start = valueAfterName(object, nameEnd);
    const value = sliceValue(object, start);
    if (nameAt(object, at, nameEnd) === name) found = value;
    at = afterValue(object, start + value.text.length);
  }
  return found;
}

export function elements(array: string): string[] {
  const found: string[] = [];
  for (let at = skipSpace(array, skipSpace(array, 0) + 1); !closes(array.charCodeAt(at)); ) {
    const { text } = sliceValue(array, at);
    found.push(text);
    at = afterValue(array, at + text.length);
  }
  return found;
}

/** Removes the members with these names at any depth, and leaves every other character as it was. */
export function redact(json: string, names: string[]): string {
  if (names.length === 0) return json;
  const kept: string[] = [];
  let copied = 0;
  for (let at = json.indexOf('"'); at !== -1; ) {
    let end = endOfString(json, at);
    if (json[skipSpace(json, end)] === ":" && names.includes(nameAt(json, at, end))) {
      const start = valueAfterName(json, end);
      end = start + sliceValue(json, start).text.length;
      if (at > copied) kept.push(json.slice(copied, at));
      const next = afterValue(json, end);
      // A member takes the comma after it along; the last in its object takes the one before it.
      if (closes(json.charCodeAt(next))) kept.push(withoutTrailingComma(kept.pop() ?? ""));
      else end = next;
      copied = end;
    }
    at = json.indexOf('"', end);
  }
  return kept.join("") + json.slice(copied);
}

function withoutTrailingComma(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.endsWith(",") ? trimmed.slice(0, -1) : text;
}
