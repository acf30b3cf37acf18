/* The keywords that apply other subschemas to the same value. */
import {
  apply,
  applyBranch,
  type Compiling,
  type Covered,
  deeper,
  explained,
  type Failure,
  failure,
  isRuledOut,
  type Node,
  present,
  type Rule,
  type Run,
  SUBSCHEMAS,
} from "./node.ts";

/** Stands for the failure of a subschema that was not applied. */
const RULED_OUT = failure("");

const tryBranch: typeof applyBranch = (node, value, run, covered) =>
  isRuledOut(node, value, run) ? RULED_OUT : applyBranch(node, value, run, covered);

function target({ resolve }: Compiling, uri: string) {
  const schema = resolve(uri);
  if (schema === undefined) throw new Error("A reference points to nothing inside the schema.");
  return schema;
}

const follow =
  (choose: (run: Run) => Node): Rule =>
  (value, run, covered) =>
    apply(choose(run), value, run, covered);

export function referenced(compiling: Compiling): Node {
  const { schema, nodeFor } = compiling;
  return nodeFor(target(compiling, schema.__absolute_ref__ ?? (schema.$ref as string)));
}

function reference(compiling: Compiling): Rule {
  const node = referenced(compiling);
  return follow(() => node);
}

function recursiveReference(compiling: Compiling): Rule {
  const node = compiling.nodeFor(target(compiling, compiling.schema.__absolute_recursive_ref__ as string));
  return follow((run) => (node.isRecursiveAnchor && run.recursiveAnchor) || node);
}

function dynamicReference(compiling: Compiling): Rule {
  const uri = compiling.schema.__absolute_dynamic_ref__ as string;
  const schema = target(compiling, uri);
  const node = compiling.nodeFor(schema);
  const anchor = typeof schema === "object" ? schema.$dynamicAnchor : undefined;
  if (!anchor || !uri.endsWith(`#${anchor}`)) return follow(() => node);
  return follow(({ scope, budget }) => {
    budget.spend(scope.length * (3 + anchor.length / 16), SUBSCHEMAS);
    return scope.find(({ dynamicAnchors }) => dynamicAnchors.has(anchor))?.dynamicAnchors.get(anchor) ?? node;
  });
}

/** `judge` says what is wrong with so many of the subschemas matching, if anything. */
function combination(nodes: Node[], judge: (matches: number) => string | false, needs: "any" | "all" | "one"): Rule {
  const attempt = needs === "all" ? applyBranch : tryBranch;
  return (value, run, covered) => {
    let matches = 0;
    const outcomes: (Failure | undefined)[] = [];
    for (const node of nodes) {
      const found = attempt(node, value, run, covered);
      if (!found && needs === "any" && !covered) return undefined;
      if (!found) matches++;
      outcomes.push(found);
    }
    const message = judge(matches);
    if (!message) return undefined;
    // Only now is it worth finding where those that were ruled out fail first.
    return nodes
      .map((node, index) => (outcomes[index] === RULED_OUT ? applyBranch(node, value, run, covered) : outcomes[index]))
      .reduce(deeper, failure(message));
  };
}

function negation(node: Node): Rule {
  const matched = failure('Instance matched "not" schema.');
  return (value, run) => (tryBranch(node, value, run, undefined) ? undefined : matched);
}

function condition({ schema, nodeFor }: Compiling): Rule {
  const test = nodeFor(schema.if);
  const branch = (name: "then" | "else") => {
    const node = nodeFor(schema[name] ?? true);
    const failed = failure(`Instance does not match "${name}" schema.`);
    return (value: unknown, run: Run, covered: Covered) => explained(failed, applyBranch(node, value, run, covered));
  };
  const [whenMatched, otherwise] = [branch("then"), branch("else")];
  return (value, run, covered) => (tryBranch(test, value, run, covered) ? otherwise : whenMatched)(value, run, covered);
}

export function referenceRules(compiling: Compiling): Rule[] {
  const { schema, draft } = compiling;
  return present(
    draft === "2019-09" && schema.$recursiveRef === "#" && recursiveReference(compiling),
    draft === "2020-12" && schema.$dynamicRef !== undefined && dynamicReference(compiling),
    schema.$ref !== undefined && reference(compiling),
  );
}

export function branchRules(compiling: Compiling): Rule[] {
  const { schema, draft, nodeFor } = compiling;
  const [anyOf, allOf, oneOf] = [schema.anyOf, schema.allOf, schema.oneOf].map((list) => list?.map(nodeFor));
  return present(
    schema.not !== undefined && negation(nodeFor(schema.not)),
    anyOf && combination(anyOf, (matches) => matches === 0 && "Instance does not match any subschemas.", "any"),
    allOf &&
      combination(allOf, (matches) => matches < allOf.length && "Instance does not match every subschema.", "all"),
    oneOf &&
      combination(
        oneOf,
        (matches) => matches !== 1 && `Instance does not match exactly one subschema (${matches} matches).`,
        "one",
      ),
    draft !== "4" && schema.if !== undefined && condition(compiling),
  );
}
