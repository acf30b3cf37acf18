import { HooklineError } from "../core/errors.ts";
import { ARRAY, closes, endOfString, OBJECT, QUOTE } from "../core/json-scanner.ts";
import { LIMITS } from "../core/limits.ts";

const COLON = 0x3a;
/** Up to here the text is parsed, so that the refusal can name the field that nests too deep. */
const PARSED_DEPTH = 10_000;

/** Refuses text that `JSON.parse` would need too much memory for: 4 MiB of brackets take over 100 MB. */
export function checkJsonShape(text: string): void {
  if (text.length <= PARSED_DEPTH) return;
  let open = 0;
  let depth = 0;
  let parts = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at) - 1;
    else if (code === COLON) parts++;
    else if (closes(code)) open--;
    else if (code === OBJECT || code === ARRAY) {
      parts++;
      depth = Math.max(depth, ++open);
    }
  }
  if (depth > PARSED_DEPTH) {
    if (open > 0)
      throw new HooklineError(
        "request.unreadable",
        "The request body is not valid JSON (a closing ] or } is missing).",
      );
    throw new HooklineError("request.invalid", `JSON may nest at most ${LIMITS.jsonDepth} levels deep.`);
  }
  if (parts > LIMITS.jsonParts) {
    const most = LIMITS.jsonParts.toLocaleString("en");
    throw new HooklineError(
      "request.too_large",
      `A request takes at most ${most} objects, arrays and members together. Send fewer messages at once.`,
    );
  }
}
