import { ApiError } from "./error.ts";

/** Call options that add members to the body as they were typed, since parsing them would round big integers. */
export function withJsonText(members: Record<string, string>) {
  const written = Object.entries(members).filter(([, text]) => text !== "");
  for (const [field, text] of written) {
    try {
      JSON.parse(text);
    } catch (error) {
      throw new ApiError(`This is not valid JSON. ${(error as Error).message}`, { field });
    }
  }
  return {
    bodySerializer(body: object | undefined) {
      const others = Object.entries(body ?? {})
        .filter(([name, value]) => value !== undefined && !(name in members))
        .map(([name, value]) => [name, JSON.stringify(value)]);
      return `{${[...others, ...written].map(([name, text]) => `"${name}":${text}`).join(",")}}`;
    },
  };
}
