import { branchesOf, type Operation, type Reference, resolve, type Schema } from "./document.ts";

/** Believable values for fields that the schema knows only as text. */
const BY_NAME: Record<string, unknown> = {
  url: "https://example.com/webhooks",
  webhook_url: "https://example.com/done",
  type: "invoice.paid",
  payload: { id: "inv_1" },
  project: "acme",
  next_cursor: null,
};

/** A value that fits the schema, with every field or only the required ones. */
export function exampleOf(
  given: Schema,
  schemas: Reference["schemas"],
  fields: "all" | "required",
  name = "",
): unknown {
  const schema = resolve(given, schemas);
  const [branch] = branchesOf(schema);
  if (branch) return exampleOf(branch, schemas, fields, name);
  if (schema.enum) return schema.enum[0];
  if (Object.hasOwn(BY_NAME, name)) return BY_NAME[name];
  if (schema.items) return [exampleOf(schema.items, schemas, fields)];
  if (schema.format === "date-time") return "2027-01-01T12:00:00.000Z";
  const scalars: Record<string, unknown> = { string: "…", integer: 0, number: 0, boolean: false };
  const members = Object.entries(schema.properties ?? {})
    .filter(([member]) => fields === "all" || schema.required?.includes(member))
    .map(([member, each]) => [member, exampleOf(each, schemas, fields, member)]);
  return scalars[[schema.type].flat()[0] ?? ""] ?? Object.fromEntries(members);
}

export function curlOf({ method, path, requestBody }: Operation, schemas: Reference["schemas"]) {
  const schema = requestBody?.content["application/json"]?.schema;
  const address = location.origin + path.replace(/{(\w+)}/g, (_, name: string) => name.toUpperCase());
  return [
    ...(method === "GET" ? [`curl ${address}`] : [`curl -X ${method}`, address]),
    '-H "Authorization: Bearer $HOOKLINE_TOKEN"',
    ...(schema
      ? [`-d '${JSON.stringify(exampleOf(schema, schemas, "required"), null, 2).replaceAll("\n", "\n  ")}'`]
      : []),
  ].join(" \\\n  ");
}
