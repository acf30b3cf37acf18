#!/usr/bin/env node
import { Command } from "commander";
import { deploy } from "./commands/deploy.ts";
import { dev } from "./commands/dev.ts";
import { Failure } from "./failure.ts";
import { packageVersion } from "./package.ts";
import "./setup/npm-signals.js";

// A file in `commands` only declares its flags and help. Its action imports the work, which keeps `--help` quick.
const commands = [dev, deploy];

const program = new Command("hookline")
  .description("A webhook delivery engine and inbound relay for your own Cloudflare account")
  .version(packageVersion)
  .showHelpAfterError("Add --help for usage.");
for (const declare of commands) declare(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = error.exitCode;
}
