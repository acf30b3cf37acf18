import fc from "fast-check";
import { expect, test } from "vitest";
import { valuesAt } from "../../src/providers/reading/json.ts";
import { FORM, github, judge } from "./requests.ts";

test.each([
  ["a form", FORM["content-type"], "a=1&b=%ZZ"],
  ["an empty body", "application/json", ""],
  ["multipart", "multipart/form-data; boundary=X", '--X\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--X--'],
  ["bytes that are not UTF-8", "text/plain; charset=ISO-8859-1", Buffer.from([0xff, 0xfe, 0, 0xe9])],
  ["JSON that breaks off", "application/json", '{"action":"open'],
  ["deep nesting", "application/json", `{"a":${"[".repeat(100_000)}`],
])("%s is verified and keeps its content type", (_name, contentType, body) => {
  expect(judge("github", github(body, { "content-type": contentType }))).toMatchObject({
    kind: "event",
    type: "push",
    contentType,
  });
});

test("the type is found at the end of 25 MiB, and at the start of a form as large", () => {
  const commits = '{"action":"no","m":"\\"}"},'.repeat(1_000_000);
  expect(judge("github", github(`{"commits":[${commits}1],"action":"last"}`)).type).toBe("push.last");
  const form = `payload=${encodeURIComponent('{"action":"first","a":"')}${"x".repeat(25_000_000)}`;
  expect(judge("github", github(form, FORM)).type).toBe("push.first");
}, 30_000);

test("an oversized Twilio form is refused before it is parsed", () => {
  const request = { headers: { ...FORM, "x-twilio-signature": "AAAA" }, body: "a=1&".repeat(100_000) };
  expect(judge("twilio", request)).toMatchObject({ status: 413, cause: "body_too_large" });
});

test("equal bodies under different delivery ids are different events", () => {
  const idOf = (id) => judge("github", github("{}", { "x-github-delivery": id })).eventId;
  expect([idOf("a"), idOf("b"), idOf("")]).toEqual(["a", "b", null]);
});

test("only listed headers are forwarded, and only values that can be sent", () => {
  const headers = {
    "x-github-hook-id": "1".repeat(2000),
    "x-github-delivery": "\xff",
    "content-encoding": "gzip",
    "x-other": "1",
  };
  expect(judge("github", github("", headers)).headers).toEqual({
    "x-github-event": "push",
    "content-encoding": "gzip",
  });
});

test("type and id are bounded, whatever the sender puts in", () => {
  const text = fc.string({ unit: "binary", maxLength: 600, size: "max" });
  const property = fc.property(text, text, (type, event_id) => {
    const verdict = judge(
      "telegram",
      { body: JSON.stringify({ [type]: 1, update_id: event_id }), headers: { "x-telegram-bot-api-secret-token": "s" } },
      { secrets: ["s"] },
    );
    expect(verdict.type).toMatch(/^\P{C}{1,255}$/u);
    expect(verdict.eventId ?? "none").toMatch(/^[!-~]{1,128}$/);
  });
  fc.assert(property, { seed: 1 });
});

test("members are found as JSON.parse finds them", () => {
  const others = fc.dictionary(fc.string(), fc.jsonValue());
  const wanted = fc.oneof(fc.string({ unit: "binary", minLength: 1 }), fc.integer());
  const property = fc.property(others, others, wanted, fc.nat(2), (outer, inner, type, indent) => {
    const json = JSON.stringify(
      { ...outer, list: [{ ...inner, type }, 1, { type, inner: { type: "no" } }] },
      null,
      indent,
    );
    expect([...valuesAt(Buffer.from(json), ["list", "*", "type"])]).toEqual([`${type}`, `${type}`]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("reading ends on any text", () => {
  const piece = fc.constantFrom("{", "}", "[", "]", ",", ":", '"', "\\", '"a"', "1", " ");
  const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
    expect([...valuesAt(Buffer.from(pieces.join("")), ["*", "a"])].length).toBeLessThanOrEqual(pieces.length);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
