import { expect } from "vitest";
import { scratch } from "../support/files.ts";
import { hookline, launch } from "../support/process.ts";
import { startStandIn } from "./deploy-stand-in.ts";

export async function setUp() {
  const cwd = scratch();
  const cloud = await startStandIn(scratch());
  // PUBLIC_URL keeps the health check on the stand-in.
  const deploy = (flags = [], env = {}) =>
    launch([...hookline, "deploy", "--set", `PUBLIC_URL=${cloud.url}`, ...flags], {
      cwd,
      env: { ...cloud.env, ...env },
    }).ended;
  return { ...cloud, cwd, deploy };
}

export const succeeded = (text) => ({ code: 0, output: expect.stringContaining(text) });
export const failed = (text) => ({ code: 1, output: expect.stringContaining(text) });
