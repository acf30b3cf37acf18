const UNKNOWN = 0;
const YES = 1;
const NO = 2;

/** The characters that one element of a pattern matches. On a single character, the runtime's engine cannot run away. */
export class CharSet {
  private readonly ascii = new Uint8Array(128);
  private regExp: RegExp | undefined;

  /** `only` is given for a literal, which needs no engine. */
  constructor(
    readonly source: string,
    private readonly only = -1,
  ) {}

  has(code: number): boolean {
    if (this.only >= 0) return code === this.only;
    if (code >= 128) return this.ask(code);
    if (this.ascii[code] === UNKNOWN) this.ascii[code] = this.ask(code) ? YES : NO;
    return this.ascii[code] === YES;
  }

  private ask(code: number): boolean {
    this.regExp ??= new RegExp(this.source, "uy");
    this.regExp.lastIndex = 0;
    return this.regExp.test(String.fromCodePoint(code));
  }
}

/** Steps for the runtime to read a regular expression. It builds a table for each Unicode property, or folded set. */
export function readingSteps(source: string): number {
  const tables = source.match(/\(\?[ms]*i/.test(source) ? /[[\\.]/g : /\\p/gi)?.length ?? 0;
  return 500 + 20 * source.length + source.length ** 2 / 100 + 15_000 * tables;
}
