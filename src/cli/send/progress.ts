import { statSync } from "node:fs";
import { STDIN } from "../input.ts";
import { counted, note } from "../terminal.ts";

const WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** A line on standard error that redraws itself, when that is a terminal. */
export function startProgress(file: string, read: () => { bytes: number; messages: number }) {
  const { stderr } = process;
  if (!stderr.isTTY) return { note, stop() {} };
  const size = file === STDIN ? 0 : (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  const startedAt = performance.now();

  const timer = setInterval(() => {
    const { bytes, messages } = read();
    const share = Math.min(1, bytes / size);
    const bar = size ? `[${"#".repeat(share * WIDTH).padEnd(WIDTH)}] ${Math.floor(share * 100)}%  ` : "";
    const rate = Math.round((messages * 1000) / (performance.now() - startedAt));
    stderr.write(`${CLEAR_LINE}${bar}${counted(messages, "message")}, ${rate.toLocaleString("en")} a second`);
  }, 100);

  return {
    note(text: string) {
      stderr.write(CLEAR_LINE);
      note(text);
    },
    stop() {
      clearInterval(timer);
      stderr.write(CLEAR_LINE);
    },
  };
}
