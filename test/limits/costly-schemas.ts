// Schemas, each with a payload, that cost an unmetered validator a great deal.

export const list = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const object = (count, member) => Object.fromEntries(list(count, member));
const nest = (depth, wrap, inner) => list(depth, () => 0).reduce(wrap, inner);

/** Applies `leaf` 2^20 times to anything but null, which saving tries. */
export function doubled(leaf, keyword = "allOf") {
  const twice = (index) => [`d${index}`, { [keyword]: list(2, () => ({ $ref: `#/$defs/d${index + 1}` })) }];
  return { $defs: { ...object(20, twice), d20: leaf }, if: { type: "null" }, else: { $ref: "#/$defs/d0" } };
}

const wide = object(50_000, (index) => [`k${index}`, 0]);
const long = "a".repeat(500_000);

/** By name: the schema and the payload. */
export const TOO_COSTLY = {
  "doubling references": [doubled(true), 1],
  "nested anyOf": [doubled({ type: "string" }, "anyOf"), 1],
  "nested oneOf": [doubled(true, "oneOf"), 1],
  "a recursive anyOf": [
    { anyOf: list(3, () => ({ type: "array", items: { $ref: "#" } })) },
    nest(100, (inner) => [inner], 1),
  ],
  "uniqueItems at every depth": [
    { uniqueItems: true, items: { $ref: "#" } },
    nest(150, (inner) => [inner, 0], list(100_000, Number)),
  ],
  "uniqueItems on wide objects": [doubled({ uniqueItems: true }), [wide, 1]],
  "uniqueItems on fractions": [doubled({ uniqueItems: true }), list(40_000, (index) => index / 7)],
  "a large enum": [doubled({ enum: list(3000, (index) => ({ index })) }), wide],
  "a long const": [doubled({ const: long.slice(0, 100_000) }), long.slice(0, 100_000)],
  "required names": [doubled({ required: Object.keys(wide).slice(0, 10_000) }), wide],
  "absent properties": [
    { items: { properties: object(3000, (index) => [`k${index}`, true]) } },
    list(100_000, () => ({})),
  ],
  "counting members": [doubled({ minProperties: 1 }), wide],
  "counting numbered members": [doubled({ minProperties: 1 }), object(90, (index) => [index * 1e6, 0])],
  unevaluatedProperties: [{ ...doubled({ additionalProperties: true }), unevaluatedProperties: false }, wide],
  unevaluatedItems: [{ ...doubled({ items: true }), unevaluatedItems: false }, list(400_000, () => 0)],
  "many mismatches": [doubled({ additionalProperties: false }), wide],
  "a mismatch under a long name": [doubled({ additionalProperties: false }), { ["é/\ud800".repeat(30_000)]: 1 }],
  "numbers out of range": [doubled({ minimum: 1, maximum: 0 }), 1 / 7],
  multipleOf: [doubled({ multipleOf: 1.234e-300 }), 1.7e300],
  maxLength: [doubled({ maxLength: 1 }), long],
  "a quadratic pattern": [{ pattern: "a*b" }, long],
  "a quadratic pattern beyond ASCII": [{ pattern: "\\p{L}*b" }, "é𝒜é".repeat(100_000)],
  "a pattern that keeps many choices": [{ pattern: "^(?:a|b|)*(?:a?)*c" }, long],
  "a pattern with lookaheads": [{ pattern: "^(?:(?=(?:a|b)*$)a)*b" }, long],
  "a pattern with word boundaries": [doubled({ pattern: "\\B\\B\\B\\B\\b" }), long],
  "a pattern with a backreference": [{ pattern: "^(a*)*\\1b" }, "a".repeat(50)],
  patternProperties: [{ patternProperties: object(500, (index) => [`k${index}x`, true]) }, wide],
};

export const TOO_COSTLY_TO_SAVE = {
  "references that double on every payload": { $defs: doubled(true).$defs, $ref: "#/$defs/d0" },
  "very many subschemas": { allOf: list(80_000, () => ({})) },
  "very many references": { $defs: { a: { $anchor: "a" } }, allOf: list(18_000, () => ({ $ref: "#a" })) },
  "many subschemas under a long name": { properties: { [long.slice(0, 100_000)]: { allOf: list(5000, () => ({})) } } },
  "nested ids": nest(90, (inner, _, index) => ({ $id: `n${index}/`, not: inner }), { allOf: list(3000, () => ({})) }),
  "nested repeats in a pattern": { pattern: "((((a|b){1000}){1000}){1000})" },
  "an empty group repeated": { pattern: "(?:){1000000000}" },
  "many Unicode properties": { pattern: "[\\p{L}\\p{N}]".repeat(10_000) },
  "many different Unicode classes": { allOf: list(1000, (index) => ({ pattern: `[\\p{L}${index}]` })) },
  "many backreferences": { pattern: "(a)".repeat(20_000) + "\\1".repeat(20_000) },
};
