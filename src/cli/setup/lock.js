import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpathSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";

/**
 * Takes the lock on a directory and returns the function that releases it, or null if another holds it.
 * The lock is a listening socket, because the system frees that however its process ends.
 * @param {string} directory
 * @returns {Promise<(() => void) | null>}
 */
export async function tryLock(directory) {
  const address = socketAddress(directory);
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), "listening");
    return () => void server.close();
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EADDRINUSE") throw error;
  }
  if (!address.startsWith("/") || (await answers(address))) return null;
  // A socket that is a file outlives its process.
  rmSync(address, { force: true });
  return tryLock(directory);
}

/** @param {string} directory */
function socketAddress(directory) {
  const name = `hookline-${createHash("sha256").update(realpathSync(directory)).digest("hex").slice(0, 32)}`;
  if (process.platform === "linux") return `\0${name}`;
  return process.platform === "win32" ? `\\\\.\\pipe\\${name}` : `/tmp/${name}.sock`;
}

/** @param {string} address */
function answers(address) {
  const socket = connect(address);
  return once(socket, "connect")
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}
