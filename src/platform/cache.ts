import { type Clock, SECOND } from "../core/clock.ts";

/** Changes must take effect within five seconds in every isolate. */
const LIFETIME_MS = 4 * SECOND;
/** From this age one caller reads again while the others carry on, so that they do not all miss at once. */
const REFRESH_MS = 3 * SECOND;
const MOST_ENTRIES = 10_000;

/** Briefly remembers the configuration that publishing needs, so that a warm publish makes one call to D1. */
export class Cache {
  private entries = new Map<string, { value: unknown; readAt: number; refreshing: boolean }>();

  constructor(private readonly clock: Clock) {}

  /** Reads what is missing in one call. What `read` leaves out is absent, and is not remembered. */
  async getMany<T>(
    space: string,
    keys: Iterable<string>,
    read: (keys: string[]) => Promise<Iterable<readonly [string, T]>>,
  ): Promise<Map<string, T>> {
    // A `clear` during the read replaces the map, so what was read before the change goes nowhere.
    const { entries } = this;
    const readAt = this.clock.now();
    const found = new Map<string, T>();
    const missing: string[] = [];
    for (const key of new Set(keys)) {
      const entry = entries.get(`${space} ${key}`);
      if (entry && readAt - entry.readAt < (entry.refreshing ? LIFETIME_MS : REFRESH_MS)) {
        found.set(key, entry.value as T);
      } else {
        if (entry) entry.refreshing = true;
        missing.push(key);
      }
    }
    if (missing.length === 0) return found;
    for (const [key, value] of await read(missing)) {
      found.set(key, value);
      if (entries.size >= MOST_ENTRIES) entries.clear();
      entries.set(`${space} ${key}`, { value, readAt, refreshing: false });
    }
    return found;
  }

  async get<T>(space: string, key: string, read: () => Promise<T | undefined>): Promise<T | undefined> {
    const found = await this.getMany(space, [key], async () => {
      const value = await read();
      return value === undefined ? [] : [[key, value] as const];
    });
    return found.get(key);
  }

  /** After a change made in this isolate, which then shows at once. */
  clear(): void {
    this.entries = new Map();
  }
}
