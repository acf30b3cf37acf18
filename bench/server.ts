import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { OPTIONAL_SETTINGS, SECRETS } from "../src/cli/settings.ts";

export interface ServerOptions {
  state: string;
  /** Default: any free port. */
  port?: number;
  env?: Record<string, string>;
}

export interface Server {
  url: string;
  port: number;
  token: string;
  /** The process group that holds npm and everything under it. */
  pid: number;
  /** As Ctrl-C does. */
  stop(): Promise<void>;
  /** `kill -9` of npm, Node and workerd at once. */
  kill(): Promise<void>;
}

const ROOT = join(import.meta.dirname, "..");
const WELCOME = /running at (http:\S+:(\d+))\s+Admin token +(\S+)\n/;

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Runs the real `npm start` in a process group of its own, and waits until it serves. */
export async function startServer({ state, port = 0, env }: ServerOptions): Promise<Server> {
  const unset = Object.fromEntries([...SECRETS, ...OPTIONAL_SETTINGS].map((name) => [name, undefined]));
  const child = spawn("npm", ["start", "--silent", "--", "--port", String(port), "--state", state], {
    cwd: ROOT,
    env: { ...process.env, ...unset, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  await once(child, "spawn");
  const pid = child.pid as number;
  const closed = once(child, "close");

  function signalGroup(signal: NodeJS.Signals) {
    try {
      process.kill(-pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
  // In a group of its own, it would outlive a Ctrl-C or a failure of this process.
  const killNow = () => signalGroup("SIGKILL");
  const exit = () => process.exit(130);
  process.once("exit", killNow).once("SIGINT", exit).once("SIGTERM", exit);
  void closed.then(() => process.off("exit", killNow).off("SIGINT", exit).off("SIGTERM", exit));

  const [, url = "", boundPort, token = ""] = await new Promise<RegExpExecArray>((resolve, reject) => {
    let printed = "";
    function read(chunk: Buffer) {
      printed += chunk;
      const match = WELCOME.exec(printed);
      if (!match) return;
      // From here on the log is thrown away undecoded.
      for (const stream of [child.stdout, child.stderr]) stream.off("data", read).resume();
      resolve(match);
    }
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    void closed.then(() => reject(new Error(`npm start ended before it served:\n${printed}`)));
  });

  let ended: Promise<void> | undefined;
  async function end(signal: NodeJS.Signals) {
    signalGroup(signal);
    await closed;
    // workerd shares no pipe with this process, so its port is the sign that it has gone too.
    while (await isListening(Number(boundPort))) await setTimeout(10);
  }
  const stop = () => (ended ??= end("SIGINT"));
  const kill = () => (ended ??= end("SIGKILL"));
  return { url, port: Number(boundPort), token, pid, stop, kill };
}
