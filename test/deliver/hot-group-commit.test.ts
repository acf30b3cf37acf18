import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startHookline } from "../support/hookline.ts";

test("requests that share a write each carry on as themselves, also once the code is optimised", async () => {
  const hookline = await startHookline({
    entry: fileURLToPath(new URL("hot-group-commit-worker.ts", import.meta.url)),
  });
  onTestFinished(() => hookline.stop());
  await hookline.api.get("/heat");

  const answers = await Promise.all(Array.from({ length: 10 }, () => hookline.api.request("GET", "/")));

  expect(answers.map(({ text }) => text)).toEqual(Array(10).fill("stored"));
});
