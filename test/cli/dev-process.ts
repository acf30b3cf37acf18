import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { OPTIONAL_SETTINGS, SECRETS } from "../../src/cli/settings.ts";

export const root = join(import.meta.dirname, "../..");
export const hookline = [process.execPath, join(root, "dist/cli/main.js")];

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "hookline-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A copy of the real wrangler.toml in `folder`, with a second log database and the given paths. */
export function writeConfig(folder, paths = {}) {
  let toml = readFileSync(join(root, "wrangler.toml"), "utf8");
  for (const key of ["main", "directory", "migrations_dir"]) {
    const line = new RegExp(`^${key} = "(.*)"`, "m");
    toml = toml.replace(line, (_, path) => `${key} = ${JSON.stringify(paths[key] ?? join(root, path))}`);
  }
  const file = join(folder, "wrangler.toml");
  writeFileSync(file, `${toml}\n[[d1_databases]]\nbinding = "LOG_1"\ndatabase_name = "hookline-log-1"\n`);
  return file;
}

/** Runs a command in a process group of its own, which ends with the test. */
export function launch([command, ...args], { cwd = root, env = {} } = {}) {
  const unset = Object.fromEntries([...SECRETS, ...OPTIONAL_SETTINGS, "CI"].map((name) => [name, undefined]));
  const child = spawn(command, args, { cwd, env: { ...process.env, ...unset, ...env }, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, output }));

  function signalGroup(signal) {
    try {
      process.kill(-child.pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  onTestFinished(() => signalGroup("SIGKILL"));

  /** Waits for the output to match, and returns the match. */
  const printed = (pattern) =>
    vi.waitFor(
      () => {
        const match = pattern.exec(output);
        if (!match) throw new Error(`No ${pattern} in:\n${output}`);
        return match;
      },
      { timeout: 60_000 },
    );

  return { child, ended, printed, signalGroup };
}

/** Launches `hookline dev` in some form, and waits until it serves. */
export async function serve(command, options) {
  const running = launch(command, options);
  const [, url, token] = await running.printed(/running at (\S+)\s+Admin token +(\S+)[\s\S]*curl .*\n/);
  return { ...running, url, token };
}
