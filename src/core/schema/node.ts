/* A compiled subschema, and how one is applied to a value. */
import { encodePointer, type Schema, type SchemaDraft } from "@cfworker/json-schema";
import type { Budget } from "./budget.ts";

export type Members = Record<string, unknown>;

/** Why a value does not match. Of several reasons the deepest is kept, as outer ones only say that something inside failed. */
export interface Failure {
  message: string;
  /** The length of the JSON pointer to the value at fault. */
  depth: number;
  step?: { key: string | number; rest: Failure };
}

/** A schema with its own `$id`, or the whole one. */
export interface Resource {
  draft: SchemaDraft;
  dynamicAnchors: Map<string, Node>;
}

/** The state of one payload's check. */
export interface Run {
  budget: Budget;
  /** The resources entered on the way here, outermost first. */
  scope: Resource[];
  recursiveAnchor: Node | undefined;
}

/** The keys or indexes that some keyword has covered. They are collected only under an `unevaluated…` keyword. */
export type Covered = Set<string | number> | undefined;

export type Rule<T = unknown> = (value: T, run: Run, covered: Covered) => Failure | undefined;

/** Whether a `const` or `enum` is sure to fail, on the value or else, unless it is a member itself, on one of its members. */
export type Screen = (value: unknown, run: Run, isMember: boolean) => boolean;

export class Node {
  screens: Screen[] = [];
  any: Rule[] = [];
  object: Rule<Members>[] = [];
  array: Rule<unknown[]>[] = [];
  number: Rule<number>[] = [];
  string: Rule<string>[] = [];
  resource: Resource | undefined = undefined;
  needsCovered = false;
  isRecursiveAnchor = false;
}

/** What the keywords of one subschema are compiled with. */
export interface Compiling {
  schema: Schema;
  draft: SchemaDraft;
  /** Whether the draft is 2019-09 or later. */
  isModern: boolean;
  nodeFor(schema: unknown): Node;
  /** Nothing if the URI is not inside the schema. */
  resolve(uri: string): Schema | boolean | undefined;
  patternFor(source: string): (text: string, budget: Budget) => boolean;
}

export const SUBSCHEMAS = "applying its subschemas";

export const failure = (message: string): Failure => ({ message, depth: 0, step: undefined });
export const deeper = (first: Failure | undefined, second: Failure | undefined) =>
  second && (!first || second.depth > first.depth) ? second : first;
/** Gives `outer` in place of a failure of the same value. */
export const explained = (outer: Failure, inner: Failure | undefined) => inner && deeper(outer, inner);

/** Leaves out the rules of keywords that are absent. */
export const present = <T>(...rules: (Rule<T> | false | undefined)[]) => rules.filter(Boolean) as Rule<T>[];

function applyRules<T>(rules: Rule<T>[], value: T, run: Run, covered: Covered, before?: Failure) {
  run.budget.spend(2 + 2 * rules.length, SUBSCHEMAS);
  let found = before;
  for (const rule of rules) found = deeper(found, rule(value, run, covered));
  return found;
}

export function apply(node: Node, value: unknown, run: Run, given?: Covered): Failure | undefined {
  const { scope, recursiveAnchor } = run;
  const enters = node.resource !== undefined && node.resource !== scope[scope.length - 1];
  if (enters) scope.push(node.resource as Resource);
  if (node.isRecursiveAnchor) run.recursiveAnchor ??= node;
  const covered = given ?? (node.needsCovered ? newCovered(run) : undefined);

  let found = applyRules(node.any, value, run, covered);
  if (typeof value === "string") found = applyRules(node.string, value, run, covered, found);
  else if (typeof value === "number") found = applyRules(node.number, value, run, covered, found);
  else if (Array.isArray(value)) found = applyRules(node.array, value, run, covered, found);
  else if (value && typeof value === "object") found = applyRules(node.object, value as Members, run, covered, found);

  run.recursiveAnchor = recursiveAnchor;
  if (enters) scope.pop();
  return found;
}

/** A cheap look for where only a verdict is needed, so that it does not matter where a schema lists its `kind`. */
export function isRuledOut({ screens }: Node, value: unknown, run: Run, isMember = false): boolean {
  run.budget.spend(2 + 2 * screens.length, SUBSCHEMAS);
  for (const screen of screens) if (screen(value, run, isMember)) return true;
  return false;
}

function newCovered(run: Run): Covered {
  run.budget.spend(8, SUBSCHEMAS);
  return new Set();
}

export function cover(covered: Covered, key: string | number, run: Run): void {
  if (!covered) return;
  run.budget.spend(10, "its unevaluated members");
  covered.add(key);
}

/** Applies a subschema to the same value. What it covers counts only if it matches. */
export function applyBranch(node: Node, value: unknown, run: Run, covered: Covered): Failure | undefined {
  const own = covered && newCovered(run);
  const found = apply(node, value, run, own);
  if (own && !found) for (const key of own) cover(covered, key, run);
  return found;
}

/** Applies a subschema to a member or an item, which it covers if it matches. */
export function applyAt(node: Node, key: string | number, value: unknown, run: Run, covered?: Covered) {
  const rest = apply(node, value, run);
  if (!rest) return void cover(covered, key, run);
  const text = String(key);
  const isPlain = /^[\w.-]*$/.test(text);
  run.budget.spend(isPlain ? 10 + text.length / 2 : 200 + 50 * text.length, "collecting mismatches");
  const depth = rest.depth + 1 + (isPlain ? text : encodePointer(text)).length;
  return { message: rest.message, depth, step: { key, rest } };
}

export function keysOf(object: Members, { budget }: Run): string[] {
  const keys = Object.keys(object);
  // A large object's keys are sorted each time.
  budget.spend(5 + keys.length * (keys.length > 100 ? 40 : 6), "listing members");
  return keys;
}
