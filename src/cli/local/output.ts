import { Writable } from "node:stream";

const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/** Standard output for the Worker's log. If nobody reads it, lines are dropped: the log must never stop deliveries. */
export function lossyStdout() {
  const { stdout } = process;
  let dropped = 0;
  stdout.on("error", () => {});
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (stdout.writableLength > MAX_UNREAD_BYTES) {
        dropped += chunk.length;
      } else {
        unblock(stdout);
        if (dropped > 0) stdout.write(`\n[${dropped} bytes of log dropped: standard output was not being read]\n`);
        dropped = 0;
        stdout.write(chunk);
      }
      done();
    },
  });
}

/** Any child that inherits our pipe, as esbuild does, switches it to blocking writes for us too. */
function unblock(stdout: NodeJS.WriteStream & { _handle?: { setBlocking(blocking: boolean): void } }) {
  if (!stdout.isTTY) stdout._handle?.setBlocking(false);
}
