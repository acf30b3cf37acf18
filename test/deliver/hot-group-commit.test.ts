import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHookline } from "../support/hookline.ts";

test("requests that share a write each carry on as themselves, also once the code is optimised", async () => {
  const hookline = await startHookline({
    entry: join(import.meta.dirname, "hot-group-commit-worker.ts"),
  });
  onTestFinished(() => hookline.stop());
  await hookline.api.get("/heat");

  const answers = await Promise.all(Array.from({ length: 10 }, () => hookline.api.request("GET", "/")));

  expect(answers.map(({ text }) => text)).toEqual(Array(10).fill("stored"));
});
