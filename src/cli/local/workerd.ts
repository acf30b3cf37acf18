import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

// Miniflare does not expose its workerd process. It calls `handleRuntimeStdio` straight after spawning it, so at that
// moment workerd is the child that Node announced last.
let newestChild: ChildProcess;
subscribe("child_process", (message) => {
  newestChild = (message as { process: ChildProcess }).process;
});

/** Passes on workerd's output, reports a crash, and leaves no orphan. Give `attach` to Miniflare as `handleRuntimeStdio`. */
export function superviseWorkerd(output: NodeJS.WritableStream) {
  let onCrash: (cause: string) => void;
  const crashed = new Promise<string>((resolve) => {
    onCrash = resolve;
  });

  function attach(stdout: Readable, stderr: Readable) {
    const workerd = newestChild;
    // Whole lines, so that nothing else written to `output` lands inside one.
    for (const input of [stdout, stderr]) createInterface({ input }).on("line", (line) => output.write(`${line}\n`));
    workerd.once("exit", (code, signal) => workerd.killed || onCrash(signal ?? `exit code ${code}`));
    endWithThisProcess(workerd);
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
