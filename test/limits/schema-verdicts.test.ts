import { dereference, format, validate } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../../src/core/schema/budget.ts";
import { formatTest } from "../../src/core/schema/formats.ts";
import { matchesPattern } from "../../src/core/schema/pattern-match.ts";
import { compilePattern } from "../../src/core/schema/pattern-program.ts";
import { checkAgainst, loadSchema } from "../../src/core/schema/payload-schema.ts";
import { holds } from "../properties/settings.ts";

// The metered checks against the unmetered ones that they stand in for: the library's validator, and `RegExp`.

const pick = fc.constantFrom;
const few = (item, maxLength = 3, minLength = 0) => fc.array(item, { minLength, maxLength });
const joined = (...parts) => fc.tuple(...parts).map((each) => each.flat().join(""));

const key = pick("a", "b", "cc", "a/b", "é", "0", "__proto__", "toString");
const byKey = (item, keys = key) => few(fc.tuple(keys, item)).map(Object.fromEntries);
const scalar = pick(null, true, false, 0, 1, 2, -1, 1.5, 0.3, 1e21, "", "a", "ab", "1", "😀", "a@b.co", "2027-01-31");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, few(tie("value"), 4), byKey(tie("value"))),
}));
const type = pick("string", "number", "integer", "boolean", "object", "array", "null");
const pattern = pick("^a", "b$", "^(?!a).", "^.$", "\\d");

const schemaWith = (...references) =>
  fc.letrec((tie) => {
    const one = tie("schema");
    const some = few(one, 3, 1);
    const group = (names, item) => names.split(" ").map((name) => fc.tuple(fc.constant(name), item));
    const leaves = [
      ...group("type", fc.oneof(type, few(type, 3, 1))),
      ...group("const", value),
      ...group("enum", few(value)),
      ...group("required", few(key, 2)),
      ...group("pattern", pattern),
      ...group("format", pick("email", "date", "url", "unknown")),
      ...group("uniqueItems", fc.boolean()),
      ...group("multipleOf", pick(2, 0.1)),
      ...group("minimum maximum", pick(0, 1, 1.5)),
      ...group("exclusiveMinimum exclusiveMaximum", pick(0, true, false)),
      ...group("minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", fc.nat(2)),
      ...group("dependentRequired", byKey(few(key, 2))),
      ...group("$ref", pick(...references)),
      ...group("$dynamicRef", pick(...references)),
      ...group("unevaluatedProperties unevaluatedItems additionalProperties", fc.boolean()),
    ];
    const branches = [
      ...group("items additionalItems contains unevaluatedItems not if then else", one),
      ...group("additionalProperties unevaluatedProperties propertyNames", one),
      ...group("allOf anyOf oneOf prefixItems items", some),
      ...group("properties properties properties dependentSchemas", byKey(one)),
      ...group("dependencies", byKey(fc.oneof(one, few(key, 2)))),
      ...group("patternProperties", byKey(one, pattern)),
    ];
    const of = (keywords, most) => few(fc.oneof(...keywords), most, 1).map(Object.fromEntries);
    const leaf = fc.oneof(fc.boolean(), of(leaves, 1), of(leaves, 2));
    return { schema: fc.oneof({ maxDepth: 3 }, leaf, of(branches, 3), of([...leaves, ...branches], 5)) };
  }).schema;

const DRAFTS = {
  4: "http://json-schema.org/draft-04/schema#",
  7: "http://json-schema.org/draft-07/schema#",
  "2019-09": "https://json-schema.org/draft/2019-09/schema",
  "2020-12": "https://json-schema.org/draft/2020-12/schema",
};

function libraryVerdict(json, draft, payload) {
  const root = JSON.parse(json);
  const { errors } = validate(JSON.parse(payload), root, draft, dereference(root));
  // The library's own words for a reference say only that something behind it failed.
  const [deepest] = errors
    .filter(({ error }) => error !== "A subschema had errors.")
    .toSorted((a, b) => b.instanceLocation.length - a.instanceLocation.length);
  if (!deepest) return "valid";
  const path = deepest.instanceLocation.split("/").map((part) => decodeURIComponent(part).replaceAll("~1", "/"));
  const reason = deepest.keyword === "false" ? "The event type's schema does not allow this member." : deepest.error;
  return `message.schema_mismatch ${path.join(".")}: ${reason}`;
}

function verdict(loaded, payload) {
  try {
    checkAgainst(loaded, payload, "#", new Budget());
    return "valid";
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
}

function expectSameVerdicts(root, draft, payloads) {
  const json = JSON.stringify({ ...root, $schema: DRAFTS[draft] });
  const loaded = loadSchema(json, new Budget());
  for (const payload of payloads.map((each) => JSON.stringify(each))) {
    expect(verdict(loaded, payload), `${json} on ${payload}`).toBe(libraryVerdict(json, draft, payload));
  }
}

test("generated schemas give the library's verdict, field and words", () => {
  const draft = pick("2020-12", ...Object.keys(DRAFTS));
  holds(
    fc.property(
      schemaWith("#/$defs/x", "#/$defs/tree"),
      schemaWith("#/$defs/y"),
      draft,
      few(value, 12, 12),
      (root, x, draft, payloads) =>
        expectSameVerdicts(
          { ...root, $defs: { x, y: { properties: { a: true } }, tree: { items: { $ref: "#" } } } },
          draft,
          payloads,
        ),
    ),
  );
});

test.for([
  ["2020-12", { $dynamicAnchor: "node" }, { $dynamicRef: "#node" }],
  ["2019-09", { $recursiveAnchor: true }, { $recursiveRef: "#" }],
])("in %s, a tree's nodes follow the schema that extends it", ([draft, anchor, reference]) => {
  const tree = { $id: "tree", ...anchor, properties: { children: { items: reference } } };
  const old = { $id: "old", $schema: DRAFTS[4], minimum: 1, exclusiveMinimum: true };
  const root = { $id: "https://example.com/strict", ...anchor, $ref: "tree", $defs: { tree, old } };
  const strict = { ...root, properties: { size: { $ref: "old" } }, unevaluatedProperties: false };
  const leaves = [{}, { other: 1 }, { size: 1 }, { size: 2 }];
  expectSameVerdicts(
    strict,
    draft,
    leaves.map((leaf) => ({ children: [{ children: [leaf] }] })),
  );
});

const { expression } = fc.letrec((tie) => {
  const char = pick("a", "b", "a", "b", ".", "[ab]", "[^a]", "\\w", "\\s", "😀", "\\p{L}", "[]", "\\1", "\\2");
  const count = pick("", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?", "{2,}");
  const inside = (...opens) => joined(pick(...opens), tie("expression"), pick(")"));
  const term = fc.oneof(
    { maxDepth: 2 },
    joined(char, count),
    joined(char, count),
    pick("^", "$", "\\b", "\\B"),
    joined(inside("(", "(", "(?:"), count),
    inside("(?=", "(?!", "(?<=", "(?<!"),
  );
  return { expression: few(joined(few(term)), 2, 1).map((alternatives) => alternatives.join("|")) };
});

test("generated patterns match what RegExp matches", () => {
  const text = joined(few(pick("a", "a", "b", " ", "\n", "é", "😀"), 6));
  holds(
    fc.property(expression, fc.boolean(), pick(1, 10_000), few(text, 12, 12), (inner, isAnchored, price, texts) => {
      const groups = inner.match(/\((?!\?)/g)?.length ?? 0;
      // Without the brackets, V8 misreads a forward reference that comes before an emoji.
      const body = inner.replace(/\\(\d)/g, (reference, number) => (number > groups ? "a" : `(?:${reference})`));
      const source = isAnchored ? `^(?:${body})$` : body;
      const program = compilePattern(source, new Map(), new Budget(Infinity));
      // At a high price, the search takes itself for a long one and remembers what it has tried.
      const budget = { spent: 0, spend: (steps) => (budget.spent += price * steps) };
      // V8 also tries a match from the middle of a surrogate pair, which the standard does not.
      const native = new RegExp(`^[^]*?(?:${source})`, "u");
      for (const each of texts) {
        expect(matchesPattern(program, each, budget), `${source} on ${JSON.stringify(each)}`).toBe(native.test(each));
      }
    }),
  );
});

test("generated URLs get the library's verdict", () => {
  const piece = pick(
    "a",
    "bc",
    "a.bc",
    "1",
    ".",
    "-",
    "@",
    ":",
    ":80",
    "/",
    " ",
    "\u2003",
    "é",
    "😀",
    "?",
    "8.8.8.8",
    "10.0.0.1",
    "1.2.3.256",
  );
  const url = joined(pick("http://", "HTTPS://", "ftp://", "ws://"), few(piece, 7));
  const isUrl = formatTest("url");
  holds(
    fc.property(url, (text) => isUrl(text, new Budget()) === format.url(text)),
    20_000,
  );
});
