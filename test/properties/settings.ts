import fc from "fast-check";

/** The same cases on every run, unless `SEED` in the environment asks for others. */
export const seed = Number(process.env.SEED ?? 1);
/** `SCALE=10` runs ten times as many. */
export const scale = Number(process.env.SCALE ?? 1);

export const holds = (property, runs = 1000) => fc.assert(property, { seed, numRuns: runs * scale });
