import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { MIB } from "../core/limits.ts";

/** The scanner builds white space and strings a character at a time, which is slow and takes much memory. */
const MOST_CHARACTERS = MIB;

const WORDS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "text needs straight double quotes, and NaN and Infinity are not JSON",
  InvalidCommentToken: "JSON has no comments",
  PropertyNameExpected: "a name in double quotes should come here; look for a trailing comma",
  ValueExpected: "a value should come here; look for a trailing comma",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "more follows the end of the value",
  UnexpectedEndOfString: "a string is not closed, or holds a line break",
  InvalidCharacter: "a string holds a control character, which needs an escape",
  InvalidEscapeCharacter: "a backslash in a string needs another before it",
};

/** Where and why text is not JSON. `JSON.parse` often says neither, and quotes the text, which errors must not. */
export function findMistake(text: string): string | undefined {
  let mistake: string | undefined;
  function onError(code: ParseErrorCode, offset: number, length: number, line: number, column: number) {
    if (text.length > MOST_CHARACTERS && offset + length >= MOST_CHARACTERS) throw new Error("Cut short.");
    mistake = `line ${line + 1}, column ${column + 1}: ${WORDS[printParseErrorCode(code)] ?? "this cannot be read"}`;
    throw new Error(mistake);
  }
  try {
    visit(text.slice(0, MOST_CHARACTERS), { onError }, { disallowComments: true });
  } catch {
    // Stopped at the first mistake, at the cut, or by nesting too deep to follow.
  }
  return mistake;
}
