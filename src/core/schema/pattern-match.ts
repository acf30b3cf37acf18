import type { Budget } from "./budget.ts";
import type { CharSet } from "./char-set.ts";
import { type Instruction, PATTERNS, type Program } from "./pattern-program.ts";

const FAILED = -1;
const UNSET = -1;
/** Marks an entry of the trail that restores a slot. */
const RESTORE = -1;
const MOST_TRIED_BITS = 8_000_000;

const widthAt = (text: string, at: number) => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
const widthBefore = (text: string, at: number) => widthAt(text, at - 2);

/** One backtracking search, which spends from the budget as it goes. */
class Search {
  /** Triples: an instruction, a position to try it at and the last such position; or `RESTORE`, a slot and its value. */
  private readonly trail: number[] = [];
  private readonly slots: number[];

  constructor(
    private readonly program: Program,
    private readonly text: string,
    private readonly budget: Budget,
  ) {
    budget.spend(10 + program.slots, PATTERNS);
    this.slots = new Array(program.slots).fill(UNSET);
  }

  /** Whether the instructions from `entry` reach a `match`, starting at `from`. */
  run(entry: number, from: number): boolean {
    const { program, text, budget, trail, slots } = this;
    const { instructions } = program;
    const base = trail.length;
    const bits = instructions.length * (text.length + 1);
    // Remembering what has been tried makes `(a+)+` polynomial, but pays only once a search runs long.
    const rememberAt =
      program.hasBackreferences || bits > MOST_TRIED_BITS ? Number.POSITIVE_INFINITY : budget.spent + 1000 + bits / 16;
    let tried: Uint8Array | undefined;
    let next = entry;
    let at = from;

    for (;;) {
      budget.spend(tried ? 3 : 2, PATTERNS);
      const instruction = instructions[next] as Instruction;
      if (budget.spent > rememberAt) {
        tried ??= new Uint8Array((bits >> 3) + 1);
        const bit = at * instructions.length + next;
        const byte = tried[bit >> 3] as number;
        tried[bit >> 3] = byte | (1 << (bit & 7));
        if (tried[bit >> 3] === byte && instruction.op !== "moved") at = FAILED;
      }
      next++;
      if (at !== FAILED) {
        switch (instruction.op) {
          case "chars":
            at = this.consume(instruction, at, next);
            break;
          case "fork":
            this.remember(instruction.inverse ? next : instruction.target, at, at);
            if (instruction.inverse) next = instruction.target;
            break;
          case "jump":
            next = instruction.target;
            break;
          case "save":
          case "forget":
            this.remember(RESTORE, instruction.slot, slots[instruction.slot] as number);
            slots[instruction.slot] = instruction.op === "save" ? at : UNSET;
            break;
          case "look":
            if (this.run(next, at) === instruction.inverse) at = FAILED;
            next = instruction.target;
            break;
          case "repeat":
            at = this.repeatGroup(instruction, at);
            break;
          case "match":
            if (entry > 0) this.dropChoices(base);
            return true;
          default:
            if (!this.holds(instruction, at)) at = FAILED;
        }
      }

      while (at === FAILED) {
        if (trail.length === base) return false;
        const last = trail.pop() as number;
        const position = trail.pop() as number;
        next = trail.pop() as number;
        if (next === RESTORE) slots[position] = last;
        else {
          at = position;
          if (at !== last) this.remember(next, at > last ? at - widthBefore(text, at) : at + widthAt(text, at), last);
        }
      }
    }
  }

  private remember(first: number, second: number, third: number): void {
    this.budget.spend(2, PATTERNS);
    this.trail.push(first, second, third);
  }

  /** A lookaround that has matched is not tried another way, though what it captured can still be undone. */
  private dropChoices(base: number): void {
    const entries = this.trail.splice(base);
    this.budget.spend(5, PATTERNS);
    for (let index = 0; index < entries.length; index += 3) {
      if (entries[index] === RESTORE)
        this.remember(RESTORE, entries[index + 1] as number, entries[index + 2] as number);
    }
  }

  private holds({ op, slot, boundary }: Instruction, at: number): boolean {
    if (op === "moved") return at !== this.slots[slot];
    if (!boundary) return at === (op === "start" ? 0 : this.text.length);
    this.budget.spend(5, PATTERNS);
    boundary.lastIndex = at;
    return boundary.test(this.text);
  }

  /** Takes as many characters as it may, and leaves taking fewer on the trail. */
  private consume({ set, min, max, backward }: Instruction, from: number, next: number): number {
    const { text } = this;
    let at = from;
    let before = from;
    let least = min === 0 ? from : FAILED;
    let steps = 0;
    for (let count = 1; count <= max && at !== (backward ? 0 : text.length); count++) {
      const code = text.codePointAt(backward ? at - widthBefore(text, at) : at) as number;
      steps += code < 128 ? 1 : 6;
      if (!(set as CharSet).has(code)) break;
      before = at;
      at += (code > 0xffff ? 2 : 1) * (backward ? -1 : 1);
      if (count === min) least = at;
    }
    this.budget.spend(steps, PATTERNS);
    if (least === FAILED) return FAILED;
    if (at !== least) this.remember(next, before, least);
    return at;
  }

  private repeatGroup({ slot, backward, inverse: ignoresCase }: Instruction, at: number): number {
    const start = this.slots[slot] as number;
    const end = this.slots[slot + 1] as number;
    if (start === UNSET || end === UNSET) return at;
    this.budget.spend((ignoresCase ? 4 : 1) * (5 + end - start), PATTERNS);
    const to = backward ? at - (end - start) : at + (end - start);
    if (to < 0 || to > this.text.length || widthAt(this.text, to - 1) === 2) return FAILED;
    const captured = this.text.slice(start, end);
    const here = this.text.slice(Math.min(at, to), Math.max(at, to));
    return (ignoresCase ? captured.toLowerCase() === here.toLowerCase() : captured === here) ? to : FAILED;
  }
}

/** What `RegExp.prototype.test` would say with the `u` flag. */
export function matchesPattern(program: Program, text: string, budget: Budget): boolean {
  const search = new Search(program, text, budget);
  const { first } = program;
  if (first === "start") return search.run(0, 0);
  for (let at = 0; at <= text.length; at += widthAt(text, at)) {
    const code = text.codePointAt(at) ?? 0;
    budget.spend(code < 128 ? 2 : 7, PATTERNS);
    if ((!first || first.has(code)) && search.run(0, at)) return true;
  }
  return false;
}
