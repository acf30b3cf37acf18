/* Some receivers echo the request, which would put an endpoint's secrets in the log. This finds them, however escaped. */
import { Buffer } from "node:buffer";
import { MASK } from "../core/mask.ts";

const SHORTEST_WORTH_HIDING = 6;
/** So much of a secret's start is hidden even if the rest is not there, as receivers and the log both cut text short. */
const TELLING_START = 12;
/** Text is escaped again each time that it is put inside other text. */
const LAYERS = 3;

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  sol: "/",
  plus: "+",
  equals: "=",
};
const ESCAPE = new RegExp(
  String.raw`(?:\\u00|\\x|%)([0-7][0-9a-f])|&#x0*([0-7][0-9a-f]);|&#0*(\d{2,3});|&(${Object.keys(ENTITIES).join("|")});|[\\+]`,
  "gi",
);

/** What the escapes of JSON, URLs, forms and HTML stand for, and where each character of that starts in `text`. */
function unescaped(text: string): { plain: string; starts: number[] } {
  let plain = text;
  let starts = Array.from({ length: text.length + 1 }, (_, index) => index);
  for (let layer = 0; layer < LAYERS && plain.search(ESCAPE) >= 0; layer++) {
    const kept: number[][] = [];
    let copied = 0;
    plain = plain.replace(ESCAPE, (escaped, hex, hexEntity, decimal, name, at: number) => {
      const code = Number(decimal ?? `0x${hex ?? hexEntity}`);
      const character = code
        ? String.fromCharCode(code)
        : escaped === "+"
          ? " "
          : (ENTITIES[name?.toLowerCase()] ?? "");
      kept.push(starts.slice(copied, at + character.length));
      copied = at + escaped.length;
      return character;
    });
    starts = [...kept.flat(), ...starts.slice(copied)];
  }
  return { plain: plain.replace(/[A-Z]+/g, (upper) => upper.toLowerCase()), starts };
}

/** In base64, wherever in a longer text it starts; and in hex. */
function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const aligned = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
  const base64 = [bytes, ...aligned].flatMap((each) => [each.toString("base64"), each.toString("base64url")]);
  return [...base64, bytes.toString("hex")];
}

/** Gives a function that masks these values in a text. */
export function secretHider(values: string[]): (text: string) => string {
  // Also the token alone, from a value such as "Bearer TOKEN" or "session=TOKEN; theme=dark".
  const parts = values.flatMap((value) => [
    value,
    ...value.split(/[;,]/).map((part) => part.trim().replace(/^[\w-]+[ =]+/, "")),
  ]);
  const worthHiding = parts.filter(({ length }) => length >= SHORTEST_WORTH_HIDING).slice(0, 200);
  const forms = worthHiding.flatMap((part) => [part, ...encodings(part)]).map((form) => unescaped(form).plain);
  const secrets = [...new Set(forms)].filter(({ length }) => length >= SHORTEST_WORTH_HIDING);

  return (text) => {
    const { plain, starts } = unescaped(text);
    const isHidden = new Uint8Array(text.length);
    for (const secret of secrets) {
      const start = secret.slice(0, SHORTEST_WORTH_HIDING);
      for (let at = plain.indexOf(start); at >= 0; ) {
        let length = start.length;
        while (length < secret.length && plain[at + length] === secret[length]) length++;
        const isTelling = length >= Math.min(secret.length, TELLING_START) || at + length === plain.length;
        if (isTelling) isHidden.fill(1, starts[at], starts[at + length]);
        at = plain.indexOf(start, at + (isTelling ? length : 1));
      }
    }
    if (!isHidden.includes(1)) return text;
    return text.replace(/[\s\S]/g, (character, at: number) =>
      isHidden[at] ? (isHidden[at - 1] ? "" : MASK) : character,
    );
  };
}
