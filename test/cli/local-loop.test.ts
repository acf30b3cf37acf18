import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/files.ts";
import { hookline, serve } from "../support/process.ts";
import { receive } from "../support/receive.ts";
import { failedWith, run } from "./command.ts";
import { expectLocalLoop } from "./local-loop.ts";

test("commands find the hookline dev of their directory, and its token goes nowhere else", async () => {
  const cwd = scratch();
  const dev = await serve([...hookline, "dev", "--port", "0"], { cwd, env: { ADMIN_TOKEN: "from-the-environment" } });
  await expectLocalLoop(hookline, cwd);
  expect((await run(["projects", "--url", dev.url], { cwd })).stdout).toContain("shop");

  const other = await receive();
  expect(await run(["projects", "--url", other.url], { cwd })).toMatchObject(failedWith(2, "needs a token"));
  expect(other.requests).toEqual([]);

  dev.signalGroup("SIGKILL");
  await dev.ended;
  expect(await run(["projects"], { cwd })).toMatchObject(failedWith(5, "No Hookline is running"));
});

test("help loads no package but commander", async () => {
  const packages = new Set();
  function follow(file) {
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^(?:import|}).* "([^"]+)";$/gm)) {
      if (name.startsWith(".")) follow(join(dirname(file), name));
      else if (!name.startsWith("node:")) packages.add(name);
    }
  }
  follow(hookline[1]);
  expect([...packages]).toEqual(["commander"]);
  expect(await run(["--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Examples:") });
});
