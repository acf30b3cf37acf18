/*
 * Checks payloads against a JSON Schema within a budget. The library resolves references and knows the formats. Its
 * validator is not used, as nothing can stop it part-way, but the tests hold these verdicts to its own.
 */
import { dereference, type Schema } from "@cfworker/json-schema";
import { describeFault, HooklineError, invalid } from "../errors.ts";
import { Budget, OverBudget, REQUEST_STEPS } from "./budget.ts";
import { compile, type Lookup, parseSchema } from "./compile.ts";
import { checkForm } from "./form.ts";
import { apply, type Failure, type Node } from "./node.ts";

export interface PayloadSchema {
  root: Node;
  /** What compiling it took. */
  steps: number;
}

const run = (root: Node, value: unknown, budget: Budget) =>
  apply(root, value, { budget, scope: [], recursiveAnchor: undefined });

function index(schema: Schema | boolean): Lookup {
  try {
    return dereference(schema);
  } catch (error) {
    throw invalid("schema", describeFault(error));
  }
}

/** For a schema that has been saved. Throws `OverBudget` if it is too large. */
export function loadSchema(json: string, budget: Budget): PayloadSchema {
  const before = budget.spent;
  const schema = parseSchema(json, budget);
  return { root: compile(schema, index(schema), budget), steps: budget.spent - before };
}

/** Throws, naming the keyword at fault, unless the schema can be saved. References may point only within it. */
export function checkSchema(json: string, example: string | null, budget = new Budget()): void {
  // The other half is left for payloads.
  budget.limit = REQUEST_STEPS / 2;
  let root: Node;
  try {
    const schema = parseSchema(json, budget);
    const parts = checkForm(schema, budget);
    const lookup = index(schema);
    for (const [{ $ref, __absolute_ref__: target }, path] of parts) {
      if ($ref !== undefined && lookup[target ?? $ref] === undefined) {
        throw invalid(`${path}.$ref`, "This points to nothing inside the schema. Outside schemas are not fetched.");
      }
    }
    root = compile(schema, lookup, budget);
    run(root, null, budget);
  } catch (error) {
    if (error instanceof HooklineError) throw error;
    if (error instanceof OverBudget)
      throw invalid(
        "schema",
        `It is too much work to check payloads against this. The limit was reached on ${error.message}.`,
      );
    throw invalid(
      "schema",
      error instanceof RangeError
        ? "Its references go round in a circle, so no payload could be checked."
        : describeFault(error),
    );
  }
  if (example === null) return;
  budget.limit = REQUEST_STEPS;
  checkAgainst({ root, steps: budget.spent }, example, "example", budget);
}

/** Throws, naming the member at fault under `field`, unless the JSON text matches. */
export function checkAgainst({ root }: PayloadSchema, json: string, field: string, budget: Budget): void {
  let found: Failure | undefined;
  try {
    found = run(root, JSON.parse(json), budget);
  } catch (error) {
    if (!(error instanceof OverBudget))
      throw invalid(field, `The event type's schema could not be applied: ${describeFault(error)}`);
    throw invalid(
      field,
      `It is too much work to check this against the event type's schema. The limit for one request was reached on ${error.message}. Send less at once, or simplify the schema.`,
    );
  }
  if (!found) return;
  const path: (string | number)[] = [field];
  for (let { step } = found; step; { step } = step.rest) path.push(step.key);
  throw new HooklineError("message.schema_mismatch", found.message, path.join("."));
}
