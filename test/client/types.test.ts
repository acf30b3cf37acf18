import { join } from "node:path";
import { expect, test } from "vitest";
import { launch, root } from "../cli/dev-process.ts";

test("the types take right calls and refuse wrong ones, in a Worker's project", async () => {
  const compiler = launch([join(root, "node_modules/.bin/tsc"), "-p", import.meta.dirname]);
  expect(await compiler.ended).toEqual({ code: 0, output: "" });
});
