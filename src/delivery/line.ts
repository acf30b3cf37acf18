/**
 * The object's one connection to D1. Work on it runs in turn, so while one piece reads the log, no other can move
 * entries there from the journal: between them, the two always show a delivery's latest state.
 */
export class Line {
  private tail: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  get busy(): boolean {
    return this.waiting > 0;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    this.waiting++;
    const result = this.tail.then(work).finally(() => this.waiting--);
    this.tail = result.catch(() => {});
    return result;
  }
}
