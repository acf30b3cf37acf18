/*
 * Compiles a regular expression into instructions for `pattern-match.ts`. The runtime's own engine cannot be stopped
 * once it backtracks, and linear engines lack the lookarounds and backreferences that schemas use.
 */
import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import type { Budget } from "./budget.ts";
import { CharSet, readingSteps } from "./char-set.ts";

export const PATTERNS = "its patterns";

export class Instruction {
  /** Where a `jump` goes, what a `fork` tries second, and where a lookaround's body ends. */
  target = 0;
  /** A `fork` that tries its target first, a negative `look`, or a `repeat` that ignores case. */
  inverse = false;
  backward = false;
  min = 1;
  max = 1;
  /** Holds a position: where a loop's round began, or a group's start, with its end in the next slot. */
  slot = 0;
  set: CharSet | undefined = undefined;
  boundary: RegExp | undefined = undefined;

  constructor(
    readonly op:
      | "chars"
      | "fork"
      | "jump"
      | "save"
      | "forget"
      | "moved"
      | "start"
      | "end"
      | "boundary"
      | "look"
      | "repeat"
      | "match",
  ) {}
}

export interface Program {
  instructions: Instruction[];
  slots: number;
  hasBackreferences: boolean;
  /** What a match must start with, where that is known: the start of the text, or one of some characters. */
  first: "start" | CharSet | undefined;
}

interface Mode {
  backward: boolean;
  /** The modifiers in force, of `i`, `m` and `s`. */
  flags: string;
}

const flagged = (raw: string, { flags }: Mode) => (flags ? `(?${flags}:${raw})` : raw);

function modified(mode: Mode, modifiers: AST.Modifiers | null): Mode {
  if (!modifiers) return mode;
  const flags = [...new Set(mode.flags + modifiers.add.raw)].filter((flag) => !modifiers.remove?.raw.includes(flag));
  return { ...mode, flags: flags.join("") };
}

/** `sets` is shared by a schema's patterns. Throws a `SyntaxError` for an invalid one. */
export function compilePattern(source: string, sets: Map<string, CharSet>, budget: Budget): Program {
  budget.spend(2 * readingSteps(source), PATTERNS);
  const pattern = new RegExpParser().parsePattern(source, 0, source.length, { unicode: true });
  const groups: AST.CapturingGroup[] = [];
  visitRegExpAST(pattern, {
    onCapturingGroupEnter: (group) => void (group.references.length > 0 && groups.push(group)),
  });
  const instructions: Instruction[] = [];
  let slots = 2 * groups.length;

  function emit(op: Instruction["op"], fields: Partial<Instruction> = {}): Instruction {
    budget.spend(40, PATTERNS);
    instructions.push(Object.assign(new Instruction(op), fields));
    return instructions.at(-1) as Instruction;
  }
  function pointHere(...jumps: Instruction[]) {
    for (const jump of jumps) jump.target = instructions.length;
  }
  function setOf(text: string, only?: number): CharSet {
    if (!sets.has(text)) budget.spend(only === undefined ? 7000 + 3 * readingSteps(text) : 50, PATTERNS);
    return sets.get(text) ?? (sets.set(text, new CharSet(text, only)).get(text) as CharSet);
  }

  function either(alternatives: AST.Alternative[], mode: Mode) {
    const exits = alternatives.flatMap(({ elements }, index) => {
      const fork = index < alternatives.length - 1 && emit("fork");
      for (const each of mode.backward ? elements.toReversed() : elements) element(each, mode);
      if (!fork) return [];
      const exit = emit("jump");
      pointHere(fork);
      return [exit];
    });
    pointHere(...exits);
  }

  function quantifier({ element: body, min, max, greedy }: AST.Quantifier, mode: Mode) {
    // The order of trying matters only to what a group captures.
    if (body.type.startsWith("Character") && (greedy || groups.length === 0)) {
      element(body, mode);
      Object.assign(instructions.at(-1) as Instruction, { min, max });
      return;
    }
    const inner = groups.filter(({ start }) => start >= body.start && start < body.end);
    const round = () => {
      for (const group of inner) for (const end of [0, 1]) emit("forget", { slot: 2 * groups.indexOf(group) + end });
      element(body, mode);
    };
    for (let count = 0; count < min; count++) round();
    const slot = slots++;
    const forks: Instruction[] = [];
    const isEndless = max === Number.POSITIVE_INFINITY;
    const top = instructions.length;
    for (let count = min; count < (isEndless ? min + 1 : max); count++) {
      forks.push(emit("fork", { inverse: !greedy }));
      emit("save", { slot });
      round();
      emit("moved", { slot });
    }
    if (isEndless) emit("jump", { target: top });
    pointHere(...forks);
  }

  function assertion(node: AST.Assertion, mode: Mode) {
    if (node.kind === "lookahead" || node.kind === "lookbehind") {
      const look = emit("look", { inverse: node.negate });
      either(node.alternatives, { ...mode, backward: node.kind === "lookbehind" });
      emit("match");
      pointHere(look);
    } else if (node.kind === "word" || mode.flags.includes("m")) {
      budget.spend(500, PATTERNS);
      emit("boundary", { boundary: new RegExp(flagged(node.raw, mode), "uy") });
    } else emit(node.kind);
  }

  function element(node: AST.Element, mode: Mode): unknown {
    budget.spend(10 + groups.length, PATTERNS);
    const { backward } = mode;
    switch (node.type) {
      case "Quantifier":
        return quantifier(node, mode);
      case "Assertion":
        return assertion(node, mode);
      case "Group":
        return either(node.alternatives, modified(mode, node.modifiers));
      case "CapturingGroup": {
        const slot = 2 * groups.indexOf(node);
        if (slot >= 0) emit("save", { slot: slot + Number(backward) });
        either(node.alternatives, mode);
        return slot >= 0 && emit("save", { slot: slot + Number(!backward) });
      }
      case "Backreference":
        // Of several groups with one name, at most one has captured, and the others match the empty text.
        return [node.resolved]
          .flat()
          .map((group) =>
            emit("repeat", { slot: 2 * groups.indexOf(group), backward, inverse: mode.flags.includes("i") }),
          );
      default: {
        const only = node.type === "Character" && !mode.flags ? node.value : undefined;
        return emit("chars", { set: setOf(flagged(node.raw, mode), only), backward });
      }
    }
  }

  function findFirst(): Program["first"] {
    const found = new Set<string>();
    const reached = new Set([0]);
    for (const at of reached) {
      const { op, set, min, target } = instructions[at] as Instruction;
      if (op === "match" || op === "repeat") return undefined;
      if (op === "start") found.add("^");
      else if (set) found.add(set.source);
      if (op === "jump" || op === "fork" || op === "look") reached.add(target);
      if (set ? min === 0 : op !== "start" && op !== "jump" && op !== "look") reached.add(at + 1);
    }
    if (found.has("^")) return found.size === 1 ? "start" : undefined;
    return found.size > 20 ? undefined : setOf(`(?:${[...found].join("|")})`);
  }

  either(pattern.alternatives, { backward: false, flags: "" });
  emit("match");
  return { instructions, slots, hasBackreferences: groups.length > 0, first: findFirst() };
}
