import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { doubled, list, TOO_COSTLY, TOO_COSTLY_TO_SAVE } from "./costly-schemas.ts";

const hookline = useHookline();
const TOO_MUCH = { code: "request.invalid", message: expect.stringContaining("too much work") };
let types = 0;

/** Gives a way to publish under the schema, which answers with the error or with "accepted". */
async function withSchema(schema, { isStored = false } = {}) {
  const type = `type.${types++}`;
  await hookline.api.put(`/v1/event-types/${type}`, isStored ? {} : { schema });
  if (isStored) await hookline.sql("update event_types set schema = ? where type = ?", [JSON.stringify(schema), type]);
  const { id: project } = await hookline.project();
  return async (...payloads) => {
    const messages = payloads.map((payload) => ({ project, type, payload }));
    const { body } = await hookline.api.request("POST", "/v1/messages/batch", { messages });
    return body.error ?? "accepted";
  };
}

const mismatch = (path = "") => ({ code: "message.schema_mismatch", field: `messages.0.payload${path}` });

test.for(Object.keys(TOO_COSTLY))("a payload is refused when it is too much work: %s", async (name) => {
  const [schema, payload] = TOO_COSTLY[name];
  const publish = await withSchema(schema);
  expect(await publish(payload)).toMatchObject({ ...TOO_MUCH, field: "messages.0.payload" });
});

test.for(Object.keys(TOO_COSTLY_TO_SAVE))(
  "a schema with %s is not saved, and a stored one says why it cannot be used",
  async (name) => {
    const schema = TOO_COSTLY_TO_SAVE[name];
    expect(await hookline.refuses(422, "PUT", "/v1/event-types/costly", { schema })).toMatchObject({
      ...TOO_MUCH,
      field: "schema",
    });
    const publish = await withSchema(schema, { isStored: true });
    expect(await publish(1)).toMatchObject(TOO_MUCH);
    await hookline.publish(await hookline.project());
  },
);

test("an example is checked within the same limit", async () => {
  const error = await hookline.refuses(422, "PUT", "/v1/event-types/costly", { schema: doubled(true), example: 1 });
  expect(error).toMatchObject({ ...TOO_MUCH, field: "example" });
});

test("a long list of bad values in a schema is refused at the first", async () => {
  const schema = { type: "object", dependentRequired: { a: list(125_000, () => 1) } };
  expect((await hookline.refuses(422, "PUT", "/v1/event-types/bad", { schema })).field).toBe(
    "schema.dependentRequired.a.0",
  );
});

test("a batch's messages share one limit", async () => {
  const publish = await withSchema({ not: { pattern: "a*b" } });
  const payload = "a".repeat(500);
  expect(await publish(payload)).toBe("accepted");
  expect(await publish(...list(100, () => payload))).toMatchObject(TOO_MUCH);
});

test("a URL gets its verdict however long its host is", async () => {
  const publish = await withSchema({ format: "url" });
  expect(await publish(`http://${"payments".repeat(1000)}/x`)).toMatchObject(mismatch());
  expect(await publish(`http://${"@a.bc/".repeat(50_000)} `)).toMatchObject(mismatch());
  expect(await publish(`https://user:word@${"payments".repeat(7)}.example.com:8443/x?y`)).toBe("accepted");
});

test.for([
  ["^([a-z0-9]+-?)*$", "a".repeat(200), `${"a".repeat(200)}!`],
  ["^(?=.*\\d)(?!.*\\s).{8,}$", "letters4ever", "letters 4ever"],
  ["^(?<quote>['\"]).*\\k<quote>$", "'a'", "'a\""],
  ["(?<!\\.test)\\.\\p{Script=Greek}+$", "a.αβ", "a.test.αβ"],
  ["^(?i:([a-c])x\\1(?-i:y))$", "aXAy", "aXAY"],
  ["(?m:^b$)(?s:.)", "a\nb\n", "ab\n"],
  ["^(?:[A-Za-z0-9+/]{4})*$", "abcd".repeat(250_000), "abcde"],
])("the pattern %s gets its verdicts", async ([pattern, matching, other]) => {
  const publish = await withSchema({ pattern });
  expect(await publish(matching)).toBe("accepted");
  expect(await publish(other)).toMatchObject(mismatch());
});

const ROW = {
  type: "object",
  required: ["id", "sku"],
  additionalProperties: false,
  properties: {
    id: { type: "integer", minimum: 0 },
    email: { type: "string", format: "email" },
    at: { type: "string", format: "date-time" },
    sku: { type: "string", pattern: "^[A-Z]{2}-\\d+$" },
    price: { type: "number" },
  },
};
const rows = list(10_000, (id) => ({
  id,
  email: `u${id}@example.com`,
  at: "2027-01-31T09:00:00Z",
  sku: `AB-${id}`,
  price: 9.25,
}));

test("ten thousand unique objects with formats and patterns are checked to the last", async () => {
  const publish = await withSchema({ type: "array", uniqueItems: true, items: ROW });
  expect(await publish(rows)).toBe("accepted");
  expect(await publish([...rows, { id: 1, sku: "ab" }])).toMatchObject(mismatch(".10000.sku"));
  const repeated = await publish([...rows, Object.fromEntries(Object.entries(rows[7]).reverse())]);
  expect(repeated).toMatchObject({ ...mismatch(), message: expect.stringContaining("7 and 10000") });
});

test("a full batch of such objects is checked", async () => {
  const publish = await withSchema({ type: "array", items: ROW });
  expect(await publish(...list(100, () => rows.slice(0, 420)))).toBe("accepted");
});
