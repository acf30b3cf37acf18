import fc from "fast-check";
import { expect, test } from "vitest";
import { elements, member, redact, whole } from "../../src/core/json-text.ts";
import { holds } from "./settings.ts";

// A node is JSON text in one of the many ways to write it, with the parts that it was put together from.
const space = fc.constantFrom("", "", "", " ", "\n  ", "\t", "\r\n");
const NAMES = ["ip", "user_agent", "payload", "", "é", 'a"b', "a\\", "__proto__", "1", ":", "ip "];
const awkward = fc.string({
  unit: fc.constantFrom(...'"\\{}[],: \nip\u2028\0', "😀", "\ud800", '"ip":'),
  maxLength: 6,
});
const escaped = (text) =>
  `"${text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
const quoted = (texts) =>
  fc.tuple(texts, fc.constantFrom(JSON.stringify, JSON.stringify, escaped)).map(([text, quote]) => quote(text));
const scalar = fc
  .oneof(quoted(awkward), fc.constantFrom("true", "false", "null", "-0", "1.10", "1E+400", "9007199254740993"))
  .map((text) => ({ text, depth: 0 }));
const deeper = (nodes) => 1 + Math.max(0, ...nodes.map(({ depth }) => depth));

const { value, object, array } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, scalar, tie("object"), tie("array")),
  array: fc.tuple(fc.array(fc.tuple(space, tie("value"), space), { maxLength: 4 }), space).map(([parts, pad]) => {
    const items = parts.map(([, item]) => item);
    return { text: `[${parts.map(([a, { text }, b]) => a + text + b)}${pad}]`, depth: deeper(items), items };
  }),
  object: fc
    .tuple(
      fc.array(fc.tuple(space, quoted(fc.constantFrom(...NAMES)), space, space, tie("value"), space), { maxLength: 5 }),
      space,
    )
    .map(([parts, pad]) => {
      const members = parts.map(([, key, , , node]) => ({ name: JSON.parse(key), key, node }));
      const text = `{${parts.map(([a, key, b, c, node, d]) => `${a}${key}${b}:${c}${node.text}${d}`)}${pad}}`;
      return { text, depth: deeper(members.map(({ node }) => node)), members };
    }),
}));
const padded = (nodes) => fc.tuple(space, nodes, space).map(([a, node, b]) => [a + node.text + b, node]);
const names = fc.subarray(NAMES);

test("the whole value is found with its depth, whatever space is around it", () => {
  holds(fc.property(padded(value), ([json, { text, depth }]) => void expect(whole(json)).toEqual({ text, depth })));
});

test("a member is the text as written, and the one that JSON.parse keeps", () => {
  holds(
    fc.property(padded(object), fc.constantFrom(...NAMES), ([json, { members }], name) => {
      const node = members.findLast((each) => each.name === name)?.node;
      const slice = member(json, name);
      expect(slice).toEqual(node && { text: node.text, depth: node.depth });
      expect(slice && JSON.parse(slice.text)).toEqual(Object.getOwnPropertyDescriptor(JSON.parse(json), name)?.value);
    }),
  );
});

test("elements are the texts as written", () => {
  holds(
    fc.property(padded(array), ([json, { items }]) => {
      expect(elements(json)).toEqual(items.map(({ text }) => text));
      expect(elements(json).map((text) => JSON.parse(text))).toEqual(JSON.parse(json));
    }),
  );
});

test("redaction removes what deleting from the parsed value would", () => {
  function without(parsed, removed) {
    if (Array.isArray(parsed)) return parsed.map((item) => without(item, removed));
    if (parsed === null || typeof parsed !== "object") return parsed;
    const kept = Object.entries(parsed).filter(([name]) => !removed.includes(name));
    return Object.fromEntries(kept.map(([name, inner]) => [name, without(inner, removed)]));
  }
  holds(
    fc.property(value, names, ({ text }, removed) => {
      expect(JSON.parse(redact(text, removed))).toEqual(without(JSON.parse(text), removed));
    }),
  );
});

test("redaction leaves every other token as written, and all of a text with nothing to remove", () => {
  function compact({ text, items, members }, removed) {
    if (items) return `[${items.map((item) => compact(item, removed))}]`;
    const kept = members?.filter(({ name }) => !removed.includes(name));
    return kept ? `{${kept.map(({ key, node }) => `${key}:${compact(node, removed)}`)}}` : text;
  }
  const withoutSpace = (json) => json.replace(/("(?:[^"\\]|\\.)*")|[ \t\r\n]/g, "$1");
  holds(
    fc.property(value, names, (node, removed) => {
      expect(withoutSpace(redact(node.text, removed))).toBe(compact(node, removed));
      expect(redact(node.text, ["absent"])).toBe(node.text);
    }),
  );
});
