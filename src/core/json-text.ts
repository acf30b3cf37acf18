/*
 * Cuts pieces out of JSON text without re-serialising it, so key order, big integers and escapes survive.
 * Every function takes text that `JSON.parse` has accepted.
 */
import {
  afterValue,
  closes,
  endOfString,
  membersOf,
  type Span,
  skipSpace,
  valueAfterName,
  valueAt,
  valuesFrom,
} from "./json-scanner.ts";

export type Slice = { text: string } & Pick<Span, "depth">;

const slice = (json: string, { start, end, depth }: Span): Slice => ({ text: json.slice(start, end), depth });

function nameAt(json: string, start: number, end: number): string {
  const written = json.slice(start + 1, end - 1);
  return written.includes("\\") ? JSON.parse(`"${written}"`) : written;
}

export const whole = (json: string): Slice => slice(json, valueAt(json, skipSpace(json, 0)));

/** The value of an object's member. Of two with one name the last wins, as in `JSON.parse`. */
export function member(object: string, name: string): Slice | undefined {
  let found: Span | undefined;
  for (const { nameStart, nameEnd, value } of membersOf(object, skipSpace(object, 0))) {
    if (nameAt(object, nameStart, nameEnd) === name) found = value;
  }
  return found && slice(object, found);
}

export const elements = (array: string): string[] =>
  Array.from(valuesFrom(array, skipSpace(array, 0) + 1), ({ start, end }) => array.slice(start, end));

/** Removes the members with these names at any depth, and leaves every other character as it was. */
export function redact(json: string, names: string[]): string {
  if (names.length === 0) return json;
  const unwanted = new Set(names);
  const kept: string[] = [];
  let copied = 0;
  for (let at = json.indexOf('"'); at !== -1; ) {
    let end = endOfString(json, at);
    if (json[skipSpace(json, end)] === ":" && unwanted.has(nameAt(json, at, end))) {
      const value = valueAfterName(json, end);
      const next = afterValue(json, value);
      end = value.end;
      if (at > copied) kept.push(json.slice(copied, at));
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
