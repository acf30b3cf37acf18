import { format as libraryFormats } from "@cfworker/json-schema";
import type { Budget } from "./budget.ts";
import { readingSteps } from "./char-set.ts";

type Test = (text: string) => boolean;

const LETTER = "a-z\\u00a1-\\uffff";
const LABEL = `[${LETTER}\\d]+(?:-[${LETTER}\\d]+)*`;
const HOST = new RegExp(`(?:((?:\\d{1,3}\\.){3}\\d{1,3})|(?:${LABEL}\\.)+[${LETTER}]{2,})(?::\\d{2,5})?(?=/|$)`, "iuy");

/** The library's verdicts. Its own expression takes time that doubles with each letter of a host. */
function isUrl(text: string): boolean {
  const start = /^(?:https?|ftp):\/\//iu.exec(text)?.[0].length;
  if (start === undefined) return false;
  const firstSpace = text.search(/\s|$/);
  const lastSpace = /^.*\s/s.exec(text)?.[0].length ?? 0;
  // The host comes first, or after any `@` that ends some credentials.
  for (let at = start; at > 0 && at <= firstSpace; at = text.indexOf("@", Math.max(at, start + 1)) + 1) {
    HOST.lastIndex = at;
    const host = HOST.exec(text);
    if (host && HOST.lastIndex >= lastSpace && (!host[1] || libraryFormats.url?.(`http://${host[1]}`))) return true;
  }
  return false;
}

const TESTS = new Map<string, Test>(Object.entries({ ...libraryFormats, url: isUrl }));

/** International host names are normalised, which is quadratic in a run of combining marks. */
const international = (text: string) => 500 + 150 * text.length + text.length ** 2 / 4;

/** The most steps that a format takes on a text. */
function stepsFor(name: string, text: string): number {
  if (name === "regex") return readingSteps(text);
  if (name.startsWith("idn-") && /[^\p{ASCII}]|--/u.test(text)) return international(text);
  if (name === "idn-hostname" || (name === "hostname" && text.includes("--")))
    return 100 + 100 * Math.min(text.length, 300) + text.length;
  if (name === "url" && text.includes("@")) return 50 + 15 * text.length;
  if (name.startsWith("iri")) return 50 + 15 * text.length;
  return 15 + 2 * text.length;
}

/** Nothing for an unknown format, which every text passes. */
export function formatTest(name: string): ((text: string, budget: Budget) => boolean) | undefined {
  const test = TESTS.get(name);
  const on = `the format "${name}"`;
  return (
    test &&
    ((text, budget) => {
      budget.spend(stepsFor(name, text), on);
      return test(text);
    })
  );
}
