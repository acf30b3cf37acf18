import { expect, test } from "vitest";
import { Budget } from "../../src/core/schema/budget.ts";
import { checkAgainst, loadSchema } from "../../src/core/schema/payload-schema.ts";

function check(schema, payload) {
  const budget = new Budget();
  checkAgainst(loadSchema(JSON.stringify(schema), budget), JSON.stringify(payload), "payload", budget);
}

const kinds = Array.from({ length: 40 }, (_, n) => `kind${n}`);
const common = { id: { type: "string", format: "uuid" }, at: { type: "string", format: "date-time" } };
const item = { id: "3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f", at: "2027-01-01T00:00:00.000Z", kind: "kind39" };
const $defs = Object.fromEntries(kinds.map((kind) => [kind, { enum: [kind] }]));
const plain = kinds.map((kind) => ({ type: "object", properties: { ...common, kind: { const: kind } } }));

test.for([
  ["oneOf", { oneOf: plain }],
  ["$ref", { anyOf: kinds.map((kind) => ({ properties: { ...common, kind: { $ref: `#/$defs/${kind}` } } })) }],
  [
    "allOf",
    { oneOf: kinds.map((kind) => ({ allOf: [{ properties: common }, { properties: { kind: $defs[kind] } }] })) },
  ],
  ["not", { not: { anyOf: plain.slice(0, -1) } }],
  ["if", { allOf: plain.map((each) => ({ if: each, else: true })) }],
])("with %s, 2,000 items of 40 kinds are checked though the kind is listed last", ([, items]) => {
  expect(() => check({ items, $defs }, Array(2000).fill(item))).not.toThrow();
});

test("a mismatch is still the first in the schema's order", () => {
  expect(() => check({ items: { oneOf: plain } }, [{ ...item, id: "x", kind: "other" }])).toThrow(
    'payload.0.id: String does not match format "uuid".',
  );
});

test.for([
  [{ required: ["total"] }, {}, 'required property "total"'],
  [{ enum: ["eur", "usd"] }, "gbp", '["eur","usd"]'],
])("a mismatch behind a reference to %j names its cause", ([part, value, words]) => {
  expect(() => check({ properties: { a: { $ref: "#/$defs/part" } }, $defs: { part } }, { a: value })).toThrow(words);
});
