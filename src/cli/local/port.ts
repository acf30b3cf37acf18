import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Failure } from "../failure.ts";

export const HOST = "127.0.0.1";

/** Checks that the port is free, or finds one for 0: the Worker is told its address before it starts. */
export async function freePort(wanted: number) {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(wanted, HOST), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "is already in use" : `cannot be opened (${message})`;
    throw new Failure(`Port ${wanted} ${cause}. Choose another with --port.`);
  }
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
