import { type Clock, SECOND } from "../core/clock.ts";
import { MIB } from "../core/limits.ts";

/** Changes must take effect within five seconds in every isolate. */
const LIFETIME_MS = 4 * SECOND;
/** From this age one caller reads again while the others carry on, so that they do not all miss at once. */
const REFRESH_MS = 3 * SECOND;
const MOST_BYTES = 12 * MIB;
const ENTRY_BYTES = 500;

export interface Cacheable {
  accountId: string;
  /** For a value that takes more memory than its JSON shows. */
  heapBytes?: number;
}

interface Entry {
  value: Cacheable;
  bytes: number;
  readAt: number;
  refreshing: boolean;
}

/** Briefly remembers the configuration that publishing needs, so that a warm publish makes one call to D1. */
export class Cache {
  /** In the order in which they were stored. */
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;
  private changes = 0;
  private readonly lastChange = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  /** Reads what is missing in one call. What `read` leaves out is absent, and is not remembered. */
  async getMany<T extends Cacheable>(
    space: string,
    keys: Iterable<string>,
    read: (keys: string[]) => Promise<Iterable<readonly [string, T]>>,
  ): Promise<Map<string, T>> {
    const { changes } = this;
    const readAt = this.clock.now();
    const found = new Map<string, T>();
    const missing: string[] = [];
    for (const key of new Set(keys)) {
      const entry = this.entries.get(`${space} ${key}`);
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
      // A read that began before a change may not show it.
      if ((this.lastChange.get(value.accountId) ?? 0) <= changes) this.store(`${space} ${key}`, value, readAt);
    }
    return found;
  }

  async get<T extends Cacheable>(
    space: string,
    key: string,
    read: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const found = await this.getMany(space, [key], async () => {
      const value = await read();
      return value === undefined ? [] : [[key, value] as const];
    });
    return found.get(key);
  }

  /** After a change made to the account in this isolate, which then shows at once. */
  clear(accountId: string): void {
    this.lastChange.set(accountId, ++this.changes);
    this.removeAccount(accountId);
  }

  private store(key: string, value: Cacheable, readAt: number): void {
    this.remove(key);
    for (const [oldest, entry] of this.entries) {
      if (readAt - entry.readAt < LIFETIME_MS) break;
      this.remove(oldest);
    }
    const bytes = ENTRY_BYTES + (value.heapBytes ?? 2 * JSON.stringify(value).length);
    this.entries.set(key, { value, bytes, readAt, refreshing: false });
    this.bytes += bytes;
    while (this.bytes > MOST_BYTES) this.removeAccount(this.largestAccount());
  }

  private largestAccount(): string {
    const sizes = new Map<string, number>();
    for (const { value, bytes } of this.entries.values()) {
      sizes.set(value.accountId, (sizes.get(value.accountId) ?? 0) + bytes);
    }
    return [...sizes].reduce((largest, each) => (each[1] > largest[1] ? each : largest))[0];
  }

  private removeAccount(accountId: string): void {
    for (const [key, { value }] of this.entries) if (value.accountId === accountId) this.remove(key);
  }

  private remove(key: string): void {
    this.bytes -= this.entries.get(key)?.bytes ?? 0;
    this.entries.delete(key);
  }
}
