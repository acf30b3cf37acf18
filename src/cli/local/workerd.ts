import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { basename } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { openSpool } from "./spool.ts";

type Unspawned = ChildProcess & { spawn(options: { file: string; stdio: unknown[] }): unknown };

/** The workerd spawned last. Miniflare calls `handleRuntimeStdio` in the same tick, which is how it finds its owner. */
let newest: { child: ChildProcess; onOutput(chunk: Buffer): void };

// Miniflare neither exposes its child nor lets us choose its streams, so we meet it as Node creates it.
subscribe("child_process", (message) => {
  const child = (message as { process: Unspawned }).process;
  const spawnAsAsked = child.spawn.bind(child);
  child.spawn = (options) => {
    if (!basename(options.file).startsWith("workerd")) return spawnAsAsked(options);
    const stdout = new PassThrough();
    const workerd = { child, onOutput: (chunk: Buffer) => stdout.write(chunk) };
    const spool = openSpool((chunk) => workerd.onOutput(chunk));
    const result = spawnAsAsked({ ...options, stdio: options.stdio.with(1, spool.fd) });
    child.stdout = stdout;
    child.once("exit", spool.close);
    endWithThisProcess(child);
    newest = workerd;
    return result;
  };
});

/** Looks after Miniflare's workerd process. Give `attach` to Miniflare as `handleRuntimeStdio`. */
export function superviseWorkerd(output: NodeJS.WritableStream) {
  let onCrash: (cause: string) => void;
  const crashed = new Promise<string>((resolve) => {
    onCrash = resolve;
  });

  function attach(_stdout: Readable, stderr: Readable) {
    const { child } = newest;
    newest.onOutput = (chunk) => output.write(chunk);
    stderr.on("data", newest.onOutput);
    child.once("exit", (code, signal) => child.killed || onCrash(signal ?? `exit code ${code}`));
  }

  return { attach, crashed };
}

/** After `kill -9` no handler of ours runs, so a shell waits for our end of a pipe to close. Windows needs none. */
function endWithThisProcess(child: ChildProcess) {
  if (process.platform === "win32") return;
  const script = 'trap "" INT TERM HUP; read -r _; kill -9 "$0"';
  const watcher = spawn("/bin/sh", ["-c", script, String(child.pid)], { stdio: ["pipe", "ignore", "ignore"] });
  child.once("exit", () => watcher.kill("SIGKILL"));
}
