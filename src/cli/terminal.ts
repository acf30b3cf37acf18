import { styleText } from "node:util";

/** Control codes, line separators, and the marks that reverse the direction of what follows. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const spelledOut = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from elsewhere as one line that cannot steer the terminal. */
export const plain = (text: unknown) => String(text).replace(UNSAFE, spelledOut);

/** The same, keeping its lines and tabs. */
export const plainLines = (text: string) =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (found) => ("\n\t".includes(found) ? found : spelledOut(found)));

export const print = (line: string) => console.log(line);

/** Calls `stop` when the reader of our output has had enough, as `head` does. */
export const whenOutputCloses = (stop: () => void) => process.stdout.on("error", stop);

/** For people, beside output that a script may be reading. */
export const note = (text: string) => console.error(plainLines(text));

/** An install that has not been upgraded yet sends none. */
export function warn(warnings: string[] = []) {
  for (const warning of warnings) note(`warning: ${plain(warning)}`);
}

/** One line of JSON. The escapes that `plain` writes are JSON's own, so the value is unchanged. */
export const printJson = (value: unknown) => print(plain(JSON.stringify(value)));

export const colored = (color: "green" | "red" | "dim", text: string) =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(color, text) : text;

export const timeOfDay = (time: string | number) => colored("dim", new Date(time).toTimeString().slice(0, 8));

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function cell(value: unknown): string {
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return plain(value.join(", ")) || "-";
  return plain(typeof value === "object" && value ? JSON.stringify(value) : (value ?? "")) || "-";
}

const isBlank = (text?: string) => text === "-" || text === "{}";

function printAligned(rows: string[][]) {
  const widths = rows[0]?.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0)) ?? [];
  const padded = rows.map((row) => row.map((text, at) => text.padEnd(widths[at] ?? 0)).join("  "));
  print(padded.map((line) => line.trimEnd()).join("\n"));
}

export type Columns<Row> = Record<string, (row: Row) => unknown>;

/** The `optional` columns come last, and only if some row has a value for them. */
export function printTable<Row>(rows: Row[], columns: Columns<Row>, optional: Columns<Row> = {}) {
  const used = Object.entries(optional).filter(([, read]) => rows.some((row) => !isBlank(cell(read(row)))));
  const shown = [...Object.entries(columns), ...used];
  printAligned([shown.map(([title]) => title), ...rows.map((row) => shown.map(([, read]) => cell(read(row))))]);
}

/** A name and a value on each line. Empty fields are left out. */
export function printFields(record: object) {
  const rows = Object.entries(record).map(([name, value]) => [plain(name), cell(value)]);
  printAligned(rows.filter(([, value]) => !isBlank(value)));
}
