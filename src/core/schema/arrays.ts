/* The keywords about an array's items. */
import {
  applyAt,
  type Compiling,
  type Covered,
  cover,
  deeper,
  type Failure,
  failure,
  type Node,
  present,
  type Rule,
  type Run,
} from "./node.ts";
import { canonical, limit } from "./values.ts";

const EMPTY = failure("Array is empty. It must contain at least one item matching the schema.");
const NOT_CONTAINED = failure("Array does not contain item matching schema.");

function contains({ schema, isModern, nodeFor }: Compiling): Rule<unknown[]> {
  const node = nodeFor(schema.contains);
  const [least, most] = [schema.minContains, schema.maxContains].map((count) =>
    isModern && count !== undefined ? Number(count) : undefined,
  );
  return (items, run, covered) => {
    if (least === undefined && items.length === 0) return EMPTY;
    if (least !== undefined && items.length < least)
      return failure(`Array has less items (${items.length}) than minContains (${least}).`);
    let count = 0;
    let deepest: Failure | undefined;
    for (let index = 0; index < items.length; index++) {
      const found = applyAt(node, index, items[index], run, covered);
      if (!found) count++;
      deepest = deeper(deepest, found);
    }
    if (count < (least ?? 1)) return least === undefined ? NOT_CONTAINED : deepest;
    if (most === undefined || count <= most) return undefined;
    return failure(`Array may contain at most ${most} items matching schema. ${count} items were found.`);
  };
}

/** Applies `node` to the items from `start`. With `skips`, only to those that nothing has covered. */
function applyToRest(node: Node, items: unknown[], start: number, run: Run, covered: Covered, skips: boolean) {
  let found: Failure | undefined;
  for (let index = start; index < items.length; index++) {
    run.budget.spend(3, "its remaining items");
    if (skips && covered?.has(index)) continue;
    found = deeper(found, applyAt(node, index, items[index], run));
    cover(covered, index, run);
  }
  return found;
}

/** Applies one subschema to every item from `start`, or a list of them by position, up to the first mismatch. */
function firstMismatch(nodes: Node | Node[], items: unknown[], start: number, run: Run, covered: Covered) {
  for (let index = start; index < items.length; index++) {
    const node = Array.isArray(nodes) ? nodes[index] : nodes;
    if (!node) break;
    const found = applyAt(node, index, items[index], run);
    cover(covered, index, run);
    if (found) return found;
  }
  return undefined;
}

/** `prefixItems` and `items`, then `contains`, then the items that are left. */
function itemsRule(compiling: Compiling): Rule<unknown[]> | undefined {
  const { schema, draft, isModern, nodeFor } = compiling;
  const optional = (given: unknown) => (given === undefined ? undefined : nodeFor(given));
  const prefix = ((draft === "2020-12" && schema.prefixItems) || []).map(nodeFor);
  const main = Array.isArray(schema.items) ? schema.items.map(nodeFor) : optional(schema.items);
  const additional = optional(Array.isArray(main) && draft !== "2020-12" ? schema.additionalItems : undefined);
  const containing = draft !== "4" && schema.contains !== undefined ? contains(compiling) : undefined;
  const unevaluated = optional(isModern ? schema.unevaluatedItems : undefined);
  if (prefix.length === 0 && !main && !containing && !unevaluated) return undefined;

  return (items, run, covered) => {
    const early = firstMismatch(prefix, items, 0, run, covered);
    const mismatch = deeper(
      early,
      main && firstMismatch(main, items, Number(early?.step.key ?? prefix.length), run, covered),
    );
    let found =
      mismatch ?? (additional && applyToRest(additional, items, (main as Node[]).length, run, covered, false));
    found = deeper(found, containing?.(items, run, covered));
    return unevaluated && !mismatch ? deeper(found, applyToRest(unevaluated, items, 0, run, covered, true)) : found;
  };
}

const unique: Rule<unknown[]> = (items, { budget }) => {
  const firstAt = new Map<string, number>();
  let pair: [number, number] | undefined;
  budget.spend(10 + 30 * items.length, "uniqueItems");
  for (const [index, item] of items.entries()) {
    const text = canonical(item, budget, "uniqueItems");
    const first = firstAt.get(text);
    if (first === undefined) firstAt.set(text, index);
    else if (!pair || first < pair[0]) pair = [first, index];
  }
  return pair && failure(`Duplicate items at indexes ${pair[0]} and ${pair[1]}.`);
};

export function arrayRules(compiling: Compiling): Rule<unknown[]>[] {
  const { maxItems, minItems, uniqueItems } = compiling.schema;
  return present<unknown[]>(
    limit(maxItems, ({ length }, bound) => length > bound && `Array has too many items (${length} > ${bound}).`),
    limit(minItems, ({ length }, bound) => length < bound && `Array has too few items (${length} < ${bound}).`),
    itemsRule(compiling),
    uniqueItems && unique,
  );
}
