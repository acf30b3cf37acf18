import type { Schema } from "@cfworker/json-schema";
import { z } from "zod";
import { invalid } from "../errors.ts";
import type { Budget } from "./budget.ts";
import { readingSteps } from "./char-set.ts";
import { PATTERNS } from "./pattern-program.ts";

const TYPE = z.enum(["string", "number", "integer", "boolean", "object", "array", "null"]);
const COUNT = z.int().min(0);

const each = <T>(keywords: string, rule: T) => Object.fromEntries(keywords.split(" ").map((name) => [name, rule]));

/** The form of each keyword's value. A malformed schema would otherwise be taken in silence, and enforce nonsense. */
const KEYWORDS = z
  .looseObject({
    type: z.union([TYPE, z.array(TYPE).min(1)], `Expected one of ${TYPE.options.join(", ")}, or a list of them.`),
    enum: z.array(z.unknown()),
    required: z.array(z.string()),
    pattern: z.string(),
    dependentRequired: z.record(z.string(), z.array(z.string())),
    multipleOf: z.number().positive(),
    uniqueItems: z.boolean(),
    ...each("$ref $schema format", z.string()),
    ...each("minimum maximum", z.number()),
    ...each("exclusiveMinimum exclusiveMaximum", z.union([z.number(), z.boolean()])),
    ...each("minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", COUNT),
    ...each("properties patternProperties $defs definitions dependentSchemas", z.record(z.string(), z.unknown())),
    ...each("allOf anyOf oneOf prefixItems", z.array(z.unknown()).min(1)),
  })
  .partial();

const ONE_SCHEMA =
  /^(items|additional(Items|Properties)|unevaluated(Items|Properties)|contains|propertyNames|not|if|then|else)$/;
const MANY_SCHEMAS = /^((pattern)?[pP]roperties|\$defs|definitions|dependentSchemas|(all|any|one)Of|prefixItems)$/;

/** Without this, a long list of bad values makes an issue for each. */
const FIRST_ISSUE_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

function checkPattern(source: string, path: string, budget: Budget): void {
  budget.spend(readingSteps(source), PATTERNS);
  try {
    new RegExp(source, "u");
  } catch {
    throw invalid(path, "This is not a valid regular expression.");
  }
}

/** Throws at the first malformed keyword. Gives every subschema, with its path. */
export function checkForm(root: unknown, budget: Budget): [Schema, string][] {
  const parts: [Schema, string][] = [];
  const patterns = new Set<string>();
  function visitPattern(source: string, path: string) {
    if (!patterns.has(source)) checkPattern(source, path, budget);
    patterns.add(source);
  }
  function visit(schema: unknown, path: string) {
    if (typeof schema === "boolean") return;
    const issue = KEYWORDS.safeParse(schema, FIRST_ISSUE_ONLY).error?.issues[0];
    if (issue) throw invalid([path, ...issue.path.map(String)].join("."), issue.message);
    parts.push([schema as Schema, path]);
    const { pattern, patternProperties = {} } = schema as Schema;
    if (pattern !== undefined) visitPattern(pattern, `${path}.pattern`);
    for (const source of Object.keys(patternProperties)) visitPattern(source, `${path}.patternProperties.${source}`);
    for (const [keyword, value] of Object.entries(schema as Schema)) {
      if (MANY_SCHEMAS.test(keyword) || (keyword === "items" && Array.isArray(value))) {
        for (const [name, child] of Object.entries(value)) visit(child, `${path}.${keyword}.${name}`);
      } else if (ONE_SCHEMA.test(keyword)) {
        visit(value, `${path}.${keyword}`);
      }
    }
  }

  visit(root, "schema");
  return parts;
}
