/* The keywords about an object's members. */
import {
  applyAt,
  applyBranch,
  type Compiling,
  deeper,
  explained,
  type Failure,
  failure,
  keysOf,
  type Members,
  type Node,
  present,
  type Rule,
} from "./node.ts";
import { limit } from "./values.ts";

const LOOKING_UP = "looking for members";

function having(given: string[], complain: (name: string) => string): Rule<Members> {
  const names = Array.from(given, String);
  return (object, { budget }) => {
    budget.spend(3 * names.length, LOOKING_UP);
    for (const name of names) if (!Object.hasOwn(object, name)) return failure(complain(name));
    return undefined;
  };
}

function memberCount({ schema }: Compiling): Rule<Members> | undefined {
  const tooFew = limit<number>(
    schema.minProperties,
    (count, bound) => count < bound && `Instance does not have at least ${bound} properties.`,
  );
  const tooMany = limit<number>(
    schema.maxProperties,
    (count, bound) => count > bound && `Instance has more than ${bound} properties.`,
  );
  if (!tooFew && !tooMany) return undefined;
  return (object, run) => {
    const { length } = keysOf(object, run);
    return tooFew?.(length, run, undefined) ?? tooMany?.(length, run, undefined);
  };
}

const named =
  (node: Node): Rule<Members> =>
  (object, run) =>
    keysOf(object, run).reduce<Failure | undefined>(
      (found, key) => deeper(found, applyAt(node, key, key, run)),
      undefined,
    );

/** For each member, the names or the subschema that it brings along. */
function dependents({ nodeFor }: Compiling, byMember: Members | undefined, covers: boolean): Rule<Members>[] {
  return Object.entries(byMember ?? {}).map(([key, dependent]): Rule<Members> => {
    if (Array.isArray(dependent)) {
      const rule = having(dependent, (name) => `Instance has "${key}" but does not have "${name}".`);
      return (object, run) => (Object.hasOwn(object, key) ? rule(object, run, undefined) : undefined);
    }
    const node = nodeFor(dependent);
    const failed = failure(`Instance has "${key}" but does not match dependant schema.`);
    return (object, run, covered) =>
      Object.hasOwn(object, key)
        ? explained(failed, applyBranch(node, object, run, covers ? covered : undefined))
        : undefined;
  });
}

/** Named members, then those that match a pattern, then the rest. A mismatch in one stage ends the check. */
function members({ schema, isModern, nodeFor, patternFor }: Compiling): Rule<Members> | undefined {
  const byName = Object.entries(schema.properties ?? {}).map(([name, each]) => ({ name, node: nodeFor(each) }));
  const names = new Set(byName.map(({ name }) => name));
  const byPattern = Object.entries(schema.patternProperties ?? {}).map(([source, each]) => ({
    test: patternFor(source),
    node: nodeFor(each),
  }));
  const isAdditional = schema.additionalProperties !== undefined;
  const restSchema = schema.additionalProperties ?? (isModern ? schema.unevaluatedProperties : undefined);
  const rest = restSchema === undefined ? undefined : nodeFor(restSchema);
  if (byName.length === 0 && byPattern.length === 0 && !rest) return undefined;

  return (object, run, covered) => {
    let found: Failure | undefined;
    for (const { name, node } of byName) {
      run.budget.spend(2, LOOKING_UP);
      found = Object.hasOwn(object, name) ? applyAt(node, name, object[name], run, covered) : undefined;
      if (found) return found;
    }
    if (byPattern.length === 0 && !rest) return undefined;

    const keys = keysOf(object, run);
    const matched: boolean[] = [];
    for (const { test, node } of byPattern) {
      for (const [index, key] of keys.entries()) {
        const isMatch = test(key, run.budget);
        matched[index] = matched[index] || isMatch;
        if (isMatch) found = deeper(found, applyAt(node, key, object[key], run, covered));
      }
    }
    if (found || !rest) return found;

    for (const [index, key] of keys.entries()) {
      if (isAdditional ? names.has(key) || matched[index] : covered?.has(key)) continue;
      found = deeper(found, applyAt(rest, key, object[key], run, covered));
    }
    return found;
  };
}

export function objectRules(compiling: Compiling): Rule<Members>[] {
  const { schema, draft, isModern, nodeFor } = compiling;
  return [
    ...present(
      schema.required && having(schema.required, (name) => `Instance does not have required property "${name}".`),
      memberCount(compiling),
      draft !== "4" && schema.propertyNames !== undefined && named(nodeFor(schema.propertyNames)),
    ),
    ...dependents(compiling, isModern ? schema.dependentRequired : undefined, false),
    ...dependents(compiling, isModern ? schema.dependentSchemas : undefined, true),
    ...dependents(compiling, schema.dependencies, false),
    ...present(members(compiling)),
  ];
}
