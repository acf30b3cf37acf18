/* How a subschema passes on the question of whether a `const` or `enum` rules a value out. */
import { type Compiling, isRuledOut, type Members, type Node, type Screen, SUBSCHEMAS } from "./node.ts";

export const byAny =
  (nodes: Node[]): Screen =>
  (value, run, isMember) =>
    nodes.some((node) => isRuledOut(node, value, run, isMember));

const byEvery =
  (nodes: Node[]): Screen =>
  (value, run, isMember) =>
    nodes.every((node) => isRuledOut(node, value, run, isMember));

function byMembers(members: { name: string; node: Node }[]): Screen {
  let telling: typeof members | undefined;
  return (value, run, isMember) => {
    if (isMember || typeof value !== "object" || value === null || Array.isArray(value)) return false;
    // The members are compiled after their parent.
    telling ??= members.filter(({ node }) => node.screens.length > 0);
    for (const { name, node } of telling) {
      run.budget.spend(2, SUBSCHEMAS);
      if (Object.hasOwn(value, name) && isRuledOut(node, (value as Members)[name], run, true)) return true;
    }
    return false;
  };
}

export function innerScreens({ schema: { properties, allOf, anyOf, oneOf }, nodeFor }: Compiling): Screen[] {
  return [
    properties && byMembers(Object.entries(properties).map(([name, each]) => ({ name, node: nodeFor(each) }))),
    allOf && byAny(allOf.map(nodeFor)),
    anyOf && byEvery(anyOf.map(nodeFor)),
    oneOf && byEvery(oneOf.map(nodeFor)),
  ].filter((screen) => typeof screen === "function");
}
