/* The keywords that judge a value by itself. */
import { ucs2length, validate } from "@cfworker/json-schema";
import { Budget } from "./budget.ts";
import { formatTest } from "./formats.ts";
import { type Compiling, failure, type Members, present, type Rule } from "./node.ts";

/** Text that is the same for equal values, whatever the order of their members. */
export function canonical(value: unknown, budget: Budget, on: string): string {
  if (typeof value === "string") {
    budget.spend(8 + value.length / 4, on);
    return `"${value.length}"${value}`;
  }
  if (typeof value !== "object" || value === null) {
    budget.spend(typeof value === "number" && value !== (value | 0) ? 100 : 8, on);
    return String(value);
  }
  let text = Array.isArray(value) ? "[" : "{";
  budget.spend(20, on);
  if (Array.isArray(value)) {
    for (const item of value) text += `${canonical(item, budget, on)},`;
  } else {
    const keys = Object.keys(value);
    if (keys.length > 16) budget.spend(8 * keys.length * Math.log2(keys.length), on);
    for (const key of keys.sort())
      text += `${canonical(key, budget, on)}${canonical((value as Members)[key], budget, on)},`;
  }
  return `${text})`;
}

const isContainer = (value: unknown) => typeof value === "object" && value !== null;
const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function ofType(types: string[]): Rule {
  const allowed = new Set(types);
  const expected = types.join('", "');
  return (value) => {
    const type = typeOf(value);
    if (allowed.has(type) || (type === "number" && allowed.has("integer") && !((value as number) % 1)))
      return undefined;
    return failure(`Instance type "${type}" is invalid. Expected "${expected}".`);
  };
}

function among(values: unknown[], message: string, on: string): Rule {
  const failed = failure(message);
  const strings = new Set(values.filter((value) => typeof value === "string"));
  // The schema's size has been paid for already.
  const free = new Budget(Number.POSITIVE_INFINITY);
  const others = new Set(
    values.filter((value) => typeof value !== "string").map((value) => canonical(value, free, on)),
  );
  const hasContainers = values.some(isContainer);
  return (value, { budget }) => {
    if (typeof value === "string") {
      budget.spend(2 + value.length / 8, on);
      return strings.has(value) ? undefined : failed;
    }
    return (hasContainers || !isContainer(value)) && others.has(canonical(value, budget, on)) ? undefined : failed;
  };
}

export const typeRules = ({ schema }: Compiling): Rule[] =>
  present(schema.type !== undefined && ofType([schema.type].flat()));

export const choiceRules = ({ schema, draft }: Compiling): Rule[] =>
  present(
    draft !== "4" &&
      schema.const !== undefined &&
      among([schema.const], `Instance does not match ${JSON.stringify(schema.const)}.`, "const"),
    schema.enum && among(schema.enum, `Instance does not match any of ${JSON.stringify(schema.enum)}.`, "enum"),
  );

/** For a keyword that sets a limit: `complain` says what is wrong with a value that is past it. */
export function limit<T>(given: unknown, complain: (value: T, limit: number) => string | false): Rule<T> | undefined {
  if (given === undefined) return undefined;
  const bound = Number(given);
  return (value, { budget }) => {
    const message = complain(value, bound);
    if (!message) return undefined;
    budget.spend(40, "collecting mismatches");
    return failure(message);
  };
}

function multipleOf(divisor: number): Rule<number> {
  const schema = { multipleOf: divisor };
  return (value, { budget }) => {
    if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor) && value % divisor === 0) return undefined;
    // The library divides exactly, in decimal.
    budget.spend(
      150 + 3 * Math.min(700, Math.abs(Math.log10(Math.abs(value) || 1) - Math.log10(divisor)) || 0),
      "multipleOf",
    );
    const [error] = validate(value, schema, "2020-12", {}).errors;
    return error && failure(error.error);
  };
}

export function numberRules({ schema, draft }: Compiling): Rule<number>[] {
  const below = (given: unknown, orEqual: boolean) =>
    limit<number>(
      given,
      (value, bound) =>
        (orEqual ? value <= bound : value < bound) && `${value} is less than ${orEqual ? "or equal to " : ""}${given}.`,
    );
  const above = (given: unknown, orEqual: boolean) =>
    limit<number>(
      given,
      (value, bound) =>
        (orEqual ? value >= bound : value > bound) &&
        `${value} is greater than ${orEqual ? "or equal to " : ""}${given}.`,
    );
  return present(
    below(schema.minimum, draft === "4" && schema.exclusiveMinimum === true),
    above(schema.maximum, draft === "4" && schema.exclusiveMaximum === true),
    draft !== "4" && below(schema.exclusiveMinimum, true),
    draft !== "4" && above(schema.exclusiveMaximum, true),
    schema.multipleOf !== undefined && multipleOf(Number(schema.multipleOf)),
  );
}

function textLength({ schema }: Compiling): Rule<string> | undefined {
  const tooShort = limit<number>(
    schema.minLength,
    (length, bound) => length < bound && `String is too short (${length} < ${bound}).`,
  );
  const tooLong = limit<number>(
    schema.maxLength,
    (length, bound) => length > bound && `String is too long (${length} > ${bound}).`,
  );
  if (!tooShort && !tooLong) return undefined;
  return (text, run) => {
    run.budget.spend(2 + text.length / 2, "measuring strings");
    const length = ucs2length(text);
    return tooShort?.(length, run, undefined) ?? tooLong?.(length, run, undefined);
  };
}

function passing(
  test: ((text: string, budget: Budget) => boolean) | undefined,
  message: string,
): Rule<string> | undefined {
  const failed = failure(message);
  return test && ((text, { budget }) => (test(text, budget) ? undefined : failed));
}

export function stringRules(compiling: Compiling): Rule<string>[] {
  const { pattern, format } = compiling.schema;
  return present(
    textLength(compiling),
    pattern !== undefined && passing(compiling.patternFor(String(pattern)), "String does not match pattern."),
    format !== undefined && passing(formatTest(format), `String does not match format "${format}".`),
  );
}
