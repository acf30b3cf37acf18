import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const POLL_MS = 50;
const EMPTY_WHEN_IDLE_BYTES = 1024 * 1024;
const EMPTY_ANYWAY_BYTES = 256 * 1024 * 1024;

/**
 * A nameless file for a child to write to, passed on in bulk. A pipe would wake this process for every line,
 * and would stop the child whenever this process was busy.
 */
export function openSpool(onData: (chunk: Buffer) => void) {
  const path = join(tmpdir(), `hookline-${randomUUID()}.log`);
  const fd = openSync(path, "ax+", 0o600);
  unlinkSync(path);
  let position = 0;

  function drain() {
    const chunk = Buffer.allocUnsafe(fstatSync(fd).size - position);
    position += readSync(fd, chunk, 0, chunk.length, position);
    // A line written between the read and the truncation would be lost, so wait for a lull if one comes.
    if (position > (chunk.length === 0 ? EMPTY_WHEN_IDLE_BYTES : EMPTY_ANYWAY_BYTES)) {
      ftruncateSync(fd);
      position = 0;
    }
    if (chunk.length > 0) onData(chunk);
  }

  const timer = setInterval(drain, POLL_MS).unref();
  process.on("exit", drain);

  function close() {
    clearInterval(timer);
    process.off("exit", drain);
    drain();
    closeSync(fd);
  }

  return { fd, close };
}
