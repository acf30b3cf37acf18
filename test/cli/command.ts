import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { hookline, scratch } from "./dev-process.ts";

const withoutOurs = Object.entries(process.env).filter(([name]) => !/^(HOOKLINE_|npm_lifecycle)/.test(name));

/** Starts the built command in an empty directory. `input` is its standard input; null leaves that open. */
export function start(args, { env = {}, cwd = scratch(), input = "", node = [] } = {}) {
  const [executable, script] = hookline;
  const child = spawn(executable, [...node, script, ...args], {
    cwd,
    env: { ...Object.fromEntries(withoutOurs), ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  const running = {
    child,
    stdout: "",
    stderr: "",
    /** Each whole line printed so far, as JSON. */
    records: () =>
      running.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    ended: once(child, "close").then(([code]) => ({ code, stdout: running.stdout, stderr: running.stderr })),
  };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
    });
  }
  return running;
}

export const run = (args, options) => start(args, options).ended;

/** The command, pointed at a server through the environment. */
export function commandFor({ url, token }) {
  const withServer = (options = {}) => ({
    ...options,
    env: { HOOKLINE_URL: url, HOOKLINE_TOKEN: token, ...options.env },
  });
  return {
    start: (args, options) => start(args, withServer(options)),
    run: (args, options) => run(args, withServer(options)),
    async json(args, options) {
      const { code, stdout, stderr } = await run([...args, "--json"], withServer(options));
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    },
  };
}

export const failedWith = (code, text) => ({ code, stderr: expect.stringContaining(text) });
