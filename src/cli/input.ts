import { createReadStream } from "node:fs";
import { usageError } from "./exit-codes.ts";
import { Failure } from "./failure.ts";

export const STDIN = "-";
export const nameOf = (file: string) => (file === STDIN ? "Standard input" : file);

const REASONS: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a directory" };

/** A file, or standard input for `-`. */
export async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === STDIN ? process.stdin : createReadStream(file);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw usageError(`Cannot read ${file}: ${REASONS[code] ?? message}.`);
  }
}

export async function readBytes(file: string, limitMib: number, slackBytes = 0): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of chunksOf(file)) {
    size += part.length;
    if (size > limitMib * 2 ** 20 + slackBytes) throw new Failure(`${nameOf(file)} is larger than ${limitMib} MiB.`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Drops a byte order mark. Other encodings are refused, as a guess would change what is sent. */
export function textOf(bytes: Uint8Array, what: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Failure(`${what} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function parseJson(text: string, what: string, advice = ""): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Failure(`${what} is not valid JSON (${(error as Error).message}).${advice}`);
  }
}
