import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { OPTIONAL_SETTINGS, SECRETS } from "../../src/cli/settings.ts";
import { root } from "./files.ts";

export const hookline = [process.execPath, join(root, "dist/cli/main.js")];

/** Whatever in the developer's own environment would steer Hookline. */
const inherited = Object.keys(process.env).filter((name) => name.startsWith("HOOKLINE_"));
const unset = Object.fromEntries(
  [...SECRETS, ...OPTIONAL_SETTINGS, ...inherited, "CI"].map((name) => [name, undefined]),
);

/** Runs a command in a process group of its own, which ends with the test. `output` is both streams, as they came. */
export function launch([command, ...args], { cwd = root, env = {} } = {}) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...unset, ...env }, detached: true });
  const running = { child, stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
      running.output += text;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, output: running.output }));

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
        const match = pattern.exec(running.output);
        if (!match) throw new Error(`No ${pattern} in:\n${running.output}`);
        return match;
      },
      { timeout: 60_000 },
    );

  return Object.assign(running, { ended, printed, signalGroup });
}

/** Launches `hookline dev` in some form, and waits until it serves. */
export async function serve(command, options) {
  const running = launch(command, options);
  const [, url, token] = await running.printed(/running at (\S+)\s+Admin token +(\S+)[\s\S]*curl .*\n/);
  return Object.assign(running, { url, token });
}
