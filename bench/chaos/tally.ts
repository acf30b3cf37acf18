import { LIMITS } from "../../src/core/limits.ts";

/** Every 200th is large enough to be kept in R2. The integer would not survive being parsed and written again. */
export const payloadOf = (number: number): string =>
  `{"number":${number},"big":9007199254740993,"text":"${"x".repeat(number % 200 === 199 ? LIMITS.inlineBodyBytes : 500)}"}`;

/** What the publishers were promised, beside what the receivers took. It never asks Hookline. */
export class Tally {
  /** The number of each message that got a 202, by its id. */
  readonly accepted = new Map<string, number>();
  /** For each endpoint, the ids that it has answered with 200. */
  readonly taken: Set<string>[];
  requests = 0;
  repeated = 0;
  damaged = 0;
  private readonly bodies = new Map<string, string>();

  constructor(endpoints: number) {
    this.taken = Array.from({ length: endpoints }, () => new Set());
  }

  /** Says whether the request is sound: rightly signed, and the same bytes as every other with its id. */
  arrive(endpoint: number, id: string, body: string, isSigned: boolean): boolean {
    this.requests++;
    if (this.taken[endpoint]?.has(id)) this.repeated++;
    if (!this.bodies.has(id)) this.bodies.set(id, body);
    const isSound = isSigned && this.bodies.get(id) === body;
    if (!isSound) this.damaged++;
    return isSound;
  }

  report() {
    let delivered = 0;
    for (const [id, number] of this.accepted) {
      if (this.bodies.get(id) === payloadOf(number)) delivered += this.taken.filter((ids) => ids.has(id)).length;
    }
    const { accepted, taken, requests, repeated, damaged } = this;
    const lost = accepted.size * taken.length - delivered;
    return { accepted: accepted.size, delivered, lost, repeated, damaged, requests };
  }
}
