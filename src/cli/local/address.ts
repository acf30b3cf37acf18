import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { readSecrets, writeSecrets } from "../secrets-file.ts";
import { HOST } from "./port.ts";

const fileIn = (state: string) => resolve(state, "running.json");

/** Tells the other commands, through the state directory, where this `hookline dev` serves. */
export function announce(state: string, { url, token }: { url: string; token: string }) {
  const file = fileIn(state);
  writeSecrets(file, { port: new URL(url).port, pid: String(process.pid), token });
  process.on("exit", () => rmSync(file, { force: true }));
}

/** The `hookline dev` that is running on this state directory, if one is. */
export function findLocal(state: string) {
  const { port = "", pid, token } = readSecrets(fileIn(state));
  // Only the port is read, so no file can point a token away from this machine.
  // The file outlives a `kill -9`, and by then something else may have the port.
  if (!token || !/^\d+$/.test(port) || !isAlive(Number(pid))) return undefined;
  return { url: `http://${HOST}:${port}`, token };
}

function isAlive(pid: number) {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
