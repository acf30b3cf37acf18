import { isUtf8 } from "node:buffer";

/** What the secret or the body may have been before a common mistake, with that mistake in words. */
export type Guess = [bytes: Buffer, mistake: string];

const PREFIX = "whsec_";

/** The key as Hookline reads a secret: base64 after `whsec_`, or else the text's own bytes. */
export const keyOf = (secret: string) =>
  secret.startsWith(PREFIX) ? Buffer.from(secret.slice(PREFIX.length), "base64") : Buffer.from(secret);

export function secretGuesses(secret: string): Guess[] {
  const bare = secret.trim().replace(/^(["'])(.*)\1$/, "$2");
  const tidied: Guess = [keyOf(bare), "The secret has quotes or white space around it. Remove them."];
  if (!bare.startsWith(PREFIX)) {
    return [
      tidied,
      [Buffer.from(bare, "base64"), "The secret is in the wrong form: it has lost its whsec_ prefix. Put that back."],
    ];
  }
  const rest = bare.slice(PREFIX.length);
  return [
    tidied,
    [
      Buffer.from(rest),
      "The secret is in the wrong form: whsec_ was put before the plain text secret. Use standard_webhooks_secret, which is whsec_ and that text in base64.",
    ],
    [keyOf(rest), "The secret is in the wrong form: it has the whsec_ prefix twice."],
    [
      keyOf(keyOf(bare).toString()),
      "The secret is in the wrong form: a whsec_ secret was encoded a second time. Use it as Hookline shows it.",
    ],
  ];
}

const STRING_OR_SPACE = /("(?:[^"\\]|\\.)*")|\s+/g;
const REWRITTEN = "it was parsed and written out again. Verify the raw bytes, before any JSON middleware runs";

function rewrittenJson(text: string): string[] {
  try {
    const value = JSON.parse(text);
    return [text.replace(STRING_OR_SPACE, "$1"), ...[0, 2, 4].map((indent) => JSON.stringify(value, null, indent))];
  } catch {
    return [];
  }
}

const withAndWithoutBreak = (text: string) => [text.trim(), `${text.trim()}\n`];

export function bodyGuesses(body: Buffer): Guess[] {
  const guess = (text: string, how: string, encoding: BufferEncoding = "utf8"): Guess => [
    Buffer.from(text, encoding),
    `The body was changed: ${how}.`,
  ];
  if (!isUtf8(body)) return [guess(body.toString("latin1"), "it was converted from UTF-8 to Latin-1")];
  const text = body.toString();
  const unix = text.replaceAll("\r\n", "\n");
  return [
    guess(text.replace(/\r?\n$/, ""), "a line break was added at its end, as editors and `echo` do"),
    guess(text.replace(/^\uFEFF/, ""), "a byte order mark was added at its start"),
    guess(`${text}\n`, "the line break at its end was removed"),
    guess(unix, "its line ends became CRLF"),
    ...withAndWithoutBreak(text).map((each) => guess(each, "the white space around it differs")),
    ...withAndWithoutBreak(unix).map((each) => guess(each, "its line ends became CRLF")),
    guess(unix.replaceAll("\n", "\r\n"), "its CRLF line ends became LF"),
    guess(text, "its UTF-8 bytes were read as Latin-1", "latin1"),
    ...rewrittenJson(text.trim())
      .flatMap(withAndWithoutBreak)
      .map((each) => guess(each, REWRITTEN)),
  ];
}
