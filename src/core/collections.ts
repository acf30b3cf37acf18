import { CONNECTIONS } from "./limits.ts";

export const sum = <T>(items: T[], amountOf: (item: T) => number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Starts a fraction of the way through and wraps round, so that each gets its turn where only some can be taken. */
export function rotate<T>(items: T[], fraction: number): T[] {
  const start = Math.floor(fraction * items.length);
  return [...items.slice(start), ...items.slice(0, start)];
}

/** Splits into runs that weigh at most `limit`. An item heavier than that is a run of its own. */
export function chunks<T>(items: Iterable<T>, limit: number, weigh: (item: T) => number = () => 1): T[][] {
  const runs: T[][] = [];
  let room = 0;
  for (const item of items) {
    const weight = weigh(item);
    if (weight > room || runs.length === 0) {
      runs.push([]);
      room = limit;
    }
    runs.at(-1)?.push(item);
    room -= weight;
  }
  return runs;
}

/** Like `Promise.all` over a map, within the connection limit. It tries every item before it throws. */
export async function mapLimited<T, R>(
  items: Iterable<T>,
  work: (item: T) => Promise<R>,
  limit = CONNECTIONS,
): Promise<R[]> {
  const all = [...items];
  if (all.length === 1) return [await work(all[0] as T)];
  const remaining = all.entries();
  const results: R[] = [];
  const errors: unknown[] = [];
  const drain = async () => {
    for (const [index, item] of remaining) {
      try {
        results[index] = await work(item);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, all.length) }, drain));
  if (errors.length > 0) throw errors[0];
  return results;
}
