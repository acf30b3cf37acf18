import {
  type dereference,
  encodePointer,
  type Schema,
  type SchemaDraft,
  schemaMapKeyword,
} from "@cfworker/json-schema";
import { arrayRules } from "./arrays.ts";
import { branchRules, referenced, referenceRules } from "./branches.ts";
import { type Budget, OverBudget } from "./budget.ts";
import type { CharSet } from "./char-set.ts";
import { type Compiling, failure, type Members, Node, type Resource } from "./node.ts";
import { objectRules } from "./objects.ts";
import { matchesPattern } from "./pattern-match.ts";
import { compilePattern, type Program } from "./pattern-program.ts";
import { byAny, innerScreens } from "./screens.ts";
import { choiceRules, numberRules, stringRules, typeRules } from "./values.ts";

export type Lookup = ReturnType<typeof dereference>;

const SIZE = "the schema's size";
const NOT_ALLOWED = failure("The event type's schema does not allow this member.");

/**
 * Pays ahead for indexing and compiling a schema. The index holds each subschema under its whole URI, and again for
 * each `$id` above it.
 */
function payForSize(value: unknown, budget: Budget, uriLength = 0, passes = 1): void {
  budget.spend(30 * passes, SIZE);
  if (typeof value !== "boolean" && (typeof value !== "object" || value === null)) return;
  const { $id, id } = value as Members;
  const name = $id || id;
  const isResource = typeof name === "string";
  const length = uriLength + (isResource ? encodePointer(name).length : 0);
  const ownPasses = passes + Number(isResource);
  budget.spend((Array.isArray(value) ? 20 : 400 + length) * ownPasses, SIZE);
  for (const key of Object.keys(value)) {
    const child = (value as Members)[key];
    const isUri = typeof child === "string" && /^(\$(?!comment)|id$)/.test(key);
    // The index takes a string in place of a map of subschemas letter by letter.
    const isMisread = typeof child === "string" && schemaMapKeyword[key];
    if (isUri || isMisread) budget.spend((400 + 2 * length + (isUri ? 10 : 50) * child.length) * ownPasses, SIZE);
    const keyLength = encodePointer(key).length;
    budget.spend(2 * keyLength * ownPasses, SIZE);
    payForSize(child, budget, length + 1 + keyLength, ownPasses);
  }
}

export function parseSchema(json: string, budget: Budget): Schema | boolean {
  budget.spend(2 * json.length, SIZE);
  const schema = JSON.parse(json);
  payForSize(schema, budget);
  return schema;
}

function draftOf(schema: Schema | boolean | undefined): SchemaDraft | undefined {
  const uri = typeof schema === "object" ? schema.$schema : undefined;
  if (typeof uri !== "string") return undefined;
  if (uri.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(uri)) return "7";
  return uri.includes("2019-09") ? "2019-09" : "2020-12";
}

function addRules(node: Node, compiling: Compiling): void {
  const { schema, draft, isModern } = compiling;
  node.any = referenceRules(compiling);
  if (schema.$ref !== undefined) node.screens.push(byAny([referenced(compiling)]));
  // In the older drafts, whatever stands beside a `$ref` is ignored.
  if (schema.$ref !== undefined && !isModern) return;
  const choices = choiceRules(compiling);
  node.any.push(...typeRules(compiling), ...choices, ...branchRules(compiling));
  for (const rule of choices) node.screens.push((value, run) => rule(value, run, undefined) !== undefined);
  node.screens.push(...innerScreens(compiling));
  node.object = objectRules(compiling);
  node.array = arrayRules(compiling);
  node.number = numberRules(compiling);
  node.string = stringRules(compiling);
  node.needsCovered = isModern && (schema.unevaluatedProperties ?? schema.unevaluatedItems) !== undefined;
  node.isRecursiveAnchor = draft === "2019-09" && schema.$recursiveAnchor === true;
}

/** Compiles the subschemas that the root can reach. */
export function compile(root: Schema | boolean, lookup: Lookup, budget: Budget): Node {
  const nodes = new Map<unknown, Node>();
  const resources = new Map<string, Resource>();
  const programs = new Map<string, Program>();
  const sets = new Map<string, CharSet>();

  function nodeFor(schema: unknown): Node {
    if (!nodes.has(schema)) nodes.set(schema, new Node());
    return nodes.get(schema) as Node;
  }
  function resourceAt(uri: string): Resource {
    const [base = ""] = uri.split("#", 1);
    const draft = draftOf(lookup[base]) ?? draftOf(root) ?? "2020-12";
    if (!resources.has(base)) resources.set(base, { draft, dynamicAnchors: new Map() });
    return resources.get(base) as Resource;
  }
  function patternFor(source: string) {
    const program = programs.get(source) ?? compilePattern(source, sets, budget);
    programs.set(source, program);
    return (text: string, spending: Budget) => matchesPattern(program, text, spending);
  }
  const resolve = (uri: string) => lookup[uri];

  for (const uri in lookup) {
    const schema = lookup[uri];
    const anchor = typeof schema === "object" && schema.$dynamicAnchor;
    if (anchor && uri.endsWith(`#${anchor}`)) resourceAt(uri).dynamicAnchors.set(anchor, nodeFor(schema));
  }
  const rootNode = nodeFor(root);
  // The map grows as subschemas are met, so a long chain of references needs no deep recursion.
  for (const [given, node] of nodes) {
    if (given === false) node.any = [() => NOT_ALLOWED];
    if (typeof given !== "object" || given === null) continue;
    const schema = given as Schema;
    node.resource = resourceAt(schema.__absolute_uri__ ?? "");
    const { draft } = node.resource;
    try {
      addRules(node, { schema, draft, isModern: draft !== "4" && draft !== "7", nodeFor, resolve, patternFor });
    } catch (error) {
      if (error instanceof OverBudget) throw error;
      // A stored schema with a malformed part still checks the payloads that never reach it.
      node.any = [
        () => {
          throw error;
        },
      ];
    }
  }
  return rootNode;
}
