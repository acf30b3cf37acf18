import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { Failure } from "../failure.ts";

export const HOST = "127.0.0.1";

/** Below the ports that the system hands out by itself, one of which could be taken before the runtime binds it. */
const SPARE_PORTS = [12_000, 32_000] as const;

/** Checks that the port is free, or finds one for 0: the Worker is told its address before it starts. */
export async function freePort(wanted: number): Promise<number> {
  const port = wanted || randomInt(...SPARE_PORTS);
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, HOST), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" && wanted === 0) return freePort(0);
    const cause = code === "EADDRINUSE" ? "is already in use" : `cannot be opened (${message})`;
    throw new Failure(`Port ${port} ${cause}. Choose another with --port.`);
  }
  await once(probe.close(), "close");
  return port;
}
