import { dereference, type Schema, type SchemaDraft, validate } from "@cfworker/json-schema";
import { z } from "zod";
import { describeFault, HooklineError, invalid } from "./errors.ts";

const TYPE = z.enum(["string", "number", "integer", "boolean", "object", "array", "null"]);
const COUNT = z.int().min(0);
const PATTERN = z.string().refine((pattern) => {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}, "This is not a valid regular expression.");

const each = <T>(keywords: string, rule: T) => Object.fromEntries(keywords.split(" ").map((name) => [name, rule]));

/** The form of each keyword's value. The validator takes a malformed schema in silence, and then enforces nonsense. */
const KEYWORDS = z
  .looseObject({
    type: z.union([TYPE, z.array(TYPE).min(1)], `Expected one of ${TYPE.options.join(", ")}, or a list of them.`),
    enum: z.array(z.unknown()),
    required: z.array(z.string()),
    pattern: PATTERN,
    patternProperties: z.record(PATTERN, z.unknown()),
    dependentRequired: z.record(z.string(), z.array(z.string())),
    multipleOf: z.number().positive(),
    uniqueItems: z.boolean(),
    ...each("$ref $schema format", z.string()),
    ...each("minimum maximum", z.number()),
    ...each("exclusiveMinimum exclusiveMaximum", z.union([z.number(), z.boolean()])),
    ...each("minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", COUNT),
    ...each("properties $defs definitions dependentSchemas", z.record(z.string(), z.unknown())),
    ...each("allOf anyOf oneOf prefixItems", z.array(z.unknown()).min(1)),
  })
  .partial();

const ONE_SCHEMA =
  /^(items|additional(Items|Properties)|unevaluated(Items|Properties)|contains|propertyNames|not|if|then|else)$/;
const MANY_SCHEMAS = /^((pattern)?[pP]roperties|\$defs|definitions|dependentSchemas|(all|any|one)Of|prefixItems)$/;

function* subschemas(schema: unknown, path: string): Generator<[Schema, string]> {
  if (typeof schema === "boolean") return;
  const issue = KEYWORDS.safeParse(schema).error?.issues[0];
  if (issue) throw invalid([path, ...issue.path.map(String)].join("."), issue.message);
  yield [schema as Schema, path];
  for (const [keyword, value] of Object.entries(schema as Schema)) {
    if (MANY_SCHEMAS.test(keyword) || (keyword === "items" && Array.isArray(value))) {
      for (const [name, child] of Object.entries(value)) yield* subschemas(child, `${path}.${keyword}.${name}`);
    } else if (ONE_SCHEMA.test(keyword)) {
      yield* subschemas(value, `${path}.${keyword}`);
    }
  }
}

function draftOf(schema: Schema | boolean): SchemaDraft {
  const uri = typeof schema === "object" ? (schema.$schema ?? "") : "";
  if (uri.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(uri)) return "7";
  return uri.includes("2019-09") ? "2019-09" : "2020-12";
}

const unescapePointer = (part: string) => decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~");

/** Throws, naming the member at fault under `field`, unless the JSON text matches. */
export type PayloadCheck = (json: string, field: string) => void;

/** Throws if the schema itself is invalid. References may point only within it. */
export function compileSchema(json: string): PayloadCheck {
  const schema: Schema | boolean = JSON.parse(json);
  const parts = [...subschemas(schema, "schema")];
  let lookup: ReturnType<typeof dereference>;
  try {
    lookup = dereference(schema);
  } catch (error) {
    throw invalid("schema", describeFault(error));
  }
  for (const [{ $ref, __absolute_ref__: target }, path] of parts) {
    if ($ref !== undefined && lookup[target ?? $ref] === undefined) {
      throw invalid(`${path}.$ref`, "This points to nothing inside the schema. Outside schemas are not fetched.");
    }
  }

  try {
    validate(null, schema, draftOf(schema), lookup);
  } catch {
    throw invalid("schema", "Its references go round in a circle, so no payload could be checked.");
  }

  return (payload, field) => {
    let errors: ReturnType<typeof validate>["errors"];
    try {
      ({ errors } = validate(JSON.parse(payload), schema, draftOf(schema), lookup));
    } catch (error) {
      throw invalid(field, `The event type's schema could not be applied: ${describeFault(error)}`);
    }
    // Outer errors only say that something inside failed.
    const deepest = errors.toSorted((a, b) => b.instanceLocation.length - a.instanceLocation.length)[0];
    if (!deepest) return;
    const path = deepest.instanceLocation.split("/").slice(1).map(unescapePointer);
    const reason = deepest.keyword === "false" ? "The event type's schema does not allow this member." : deepest.error;
    throw new HooklineError("message.schema_mismatch", reason, [field, ...path].join("."));
  };
}
