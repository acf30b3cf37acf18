import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";

const hookline = useHookline();
const batch = ({ id }, payload, count) =>
  `{"messages":[${Array(count).fill(`{"project":"${id}","type":"a.b","payload":${payload}}`)}]}`;
const refuses = (status, text) => hookline.refuses(status, "POST", "/v1/messages/batch", text);

test("a batch of only brackets is refused for its depth", async () => {
  expect((await refuses(422, "[".repeat(2e6) + "]".repeat(2e6))).message).toContain("200 levels");
  expect((await refuses(400, "[".repeat(4e6))).message).toContain("is missing");
});

test("the densest payload can be published alone, but four of them cannot in one batch", async () => {
  const project = await hookline.project();
  const payload = `[${Array(340_000).fill("{}")}]`;
  await hookline.api.post("/v1/messages/batch", batch(project, payload, 1));
  expect((await refuses(413, batch(project, payload, 4))).message).toContain("500,000 objects, arrays and members");
});

test("a mistake is placed only within the first MiB, and never made up at the cut", async () => {
  const long = `"${"x".repeat(2e6)}"`;
  expect((await refuses(400, `[1 2, ${long}]`)).message).toContain("column 4");
  expect((await refuses(400, `[${long},]`)).message).toBe("The request body is not valid JSON.");
});

test("brackets and colons in strings do not count", async () => {
  const payload = JSON.stringify('"[{:'.repeat(200_000));
  await hookline.api.post("/v1/messages/batch", batch(await hookline.project(), payload, 4));
});
