/** An object's JSON with further members, whose JSON text is written untouched. The server loads this file too. */
export function spliceJson(values: object, texts: Record<string, string>): string {
  let json = JSON.stringify(values).slice(0, -1);
  for (const name in texts) json += `${json.length > 1 ? "," : ""}${JSON.stringify(name)}:${texts[name]}`;
  return `${json}}`;
}
