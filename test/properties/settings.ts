import fc from "fast-check";

/** The same cases on every run, unless `SEED` in the environment asks for others. */
export const seed = Number(process.env.SEED ?? 1);

export const holds = (property, numRuns = 1000) => fc.assert(property, { seed, numRuns });
