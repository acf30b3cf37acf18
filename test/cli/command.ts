import { expect } from "vitest";
import { scratch } from "../support/files.ts";
import { hookline, launch } from "../support/process.ts";

/** Starts the built command in an empty directory. `input` is its standard input; null leaves that open. */
function start(args, { env = {}, cwd = scratch(), input = "", node = [] } = {}) {
  const [executable, script] = hookline;
  const outsideNpm = { npm_lifecycle_event: undefined, npm_lifecycle_script: undefined };
  const running = launch([executable, ...node, script, ...args], { cwd, env: { ...outsideNpm, ...env } });
  running.child.stdin.on("error", () => {});
  if (input !== null) running.child.stdin.end(input);
  return Object.assign(running, {
    /** Each whole line printed so far, as JSON. */
    records: () =>
      running.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    ended: running.ended.then(({ code }) => ({ code, stdout: running.stdout, stderr: running.stderr })),
  });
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
