/** A step is about 7 ns of work. Work is counted because a Worker's clock stands still while its code runs. */
export const REQUEST_STEPS = 12_000_000;

export const toMs = (steps: number): number => steps * 7e-6;

export class OverBudget extends Error {}

/** The work that one request may spend on schemas, during which no other request in the isolate can run. */
export class Budget {
  spent = 0;

  constructor(public limit = REQUEST_STEPS) {}

  /** `on` completes "the work ran out on…". */
  spend(steps: number, on: string): void {
    this.spent += steps;
    if (this.spent <= this.limit) return;
    // Steps are paid ahead, so those past the limit are never taken, and the account must not wait them out.
    this.spent = this.limit;
    throw new OverBudget(on);
  }
}
