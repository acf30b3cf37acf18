import { expect, test } from "vitest";
import { parseJson } from "../../src/http/request.ts";
import { TimeInput } from "../../src/http/v1/fields.ts";

const read = async (body) => parseJson(Buffer.from(body));

test.for([
  ['\n{\n  "a": 1,\n}', "line 4, column 1: a name in double quotes should come here; look for a trailing comma"],
  ['{"a": NaN}', "line 1, column 7: text needs straight double quotes, and NaN"],
  ["{'a': 1}", "line 1, column 2: text needs straight double quotes"],
  ['// Note\n{"a": 1}', "line 1, column 1: JSON has no comments"],
  ['{"a": 1}\n{"a": 2}', "line 2, column 1: more follows"],
  ['{"a": "C:\\Users"}', "a backslash"],
  ['{"a": [1', "a closing ] is missing"],
])("%j is refused with the place and the cause", async ([body, words]) => {
  await expect(read(body)).rejects.toMatchObject({
    code: "request.unreadable",
    message: expect.stringContaining(words),
  });
});

test("broken JSON that nests too deep to follow is still a plain refusal", async () => {
  await expect(read("[".repeat(500_000))).rejects.toMatchObject({ code: "request.unreadable" });
});

test("a byte order mark and Windows line ends change nothing", async () => {
  expect((await read('\ufeff\r\n{\r\n"a": 1\r\n}\r\n')).value).toEqual({ a: 1 });
});

test.for(["2027-01-31T09:00:00+05:30", "2027-01-31 09:00:00+0530", "2027-01-31T09:00:00 0530", "2027-01-31t03:30:00z"])(
  "%s is read as the same moment",
  (text) => expect(TimeInput.parse(text)).toBe(Date.UTC(2027, 0, 31, 3, 30)),
);
