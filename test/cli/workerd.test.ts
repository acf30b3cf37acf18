import { ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import "../../src/cli/local/runtime.ts";
import { scratch } from "../support/files.ts";
import { hookline, serve } from "../support/process.ts";

test("the local runtime leaves Node's child processes as they are", async () => {
  const child = spawn(process.execPath, ["--version"]);
  expect(child.spawn).toBe(ChildProcess.prototype.spawn);
  await once(child, "close");
});

test("hookline dev ends, and says why, when its runtime dies", async () => {
  const server = await serve([...hookline, "dev", "--port", "0"], { cwd: scratch() });
  const workerd = execFileSync("pgrep", ["-P", String(server.child.pid), "workerd"], { encoding: "utf8" });
  process.kill(Number(workerd), "SIGKILL");
  expect(await server.ended).toEqual({ code: 1, output: expect.stringContaining("runtime stopped (SIGKILL)") });
});
