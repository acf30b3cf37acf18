/** Seeded randomness (sfc32). Everything that varies in a run comes from here, so a seed replays it exactly. */
export class Dice {
  private a = 0x9e3779b9;
  private b = 0x243f6a88;
  private c: number;
  private count = 1;

  constructor(seed: number) {
    this.c = seed;
    for (let round = 0; round < 16; round++) this.fraction();
  }

  fraction = () => {
    const sum = (this.a + this.b + this.count++) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };

  hex = (bytes: number) => Buffer.from(Array.from({ length: bytes }, () => this.between(0, 255))).toString("hex");

  chance(probability: number) {
    return this.fraction() < probability;
  }

  /** Both ends are included. */
  between(low: number, high: number) {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  /** As likely to be a few as a few thousand, so that races of every width occur. */
  upTo(high: number) {
    return Math.floor(high ** this.fraction());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }
}
