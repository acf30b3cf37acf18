import { groupBy, mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import { SHARDS, shardOf } from "../core/message-id.ts";
import type { Needs } from "../dependencies.ts";

export type Storage = Needs<"clock" | "random" | "bucket" | "install" | "fault" | "inBackground"> & { dbs: Databases };

export const bindingName = (shard: number): string => (shard === 0 ? "DB" : `LOG_${shard}`);

/** The log's databases, by shard. */
export class Databases {
  readonly byShard = new Map<number, D1Database>();

  constructor(bindings: object) {
    for (let shard = 0; shard < SHARDS; shard++) {
      const db: D1Database | undefined = Reflect.get(bindings, bindingName(shard));
      if (db) this.byShard.set(shard, db);
    }
  }

  get(shard: number): D1Database {
    const db = this.byShard.get(shard);
    if (db) return db;
    throw new HooklineError("service.not_configured", `The log database ${bindingName(shard)} is no longer bound.`);
  }

  holding(seq: number): D1Database {
    return this.get(shardOf(seq));
  }

  /** Each database's part of so many steps. */
  share(steps: number): number {
    return Math.ceil(steps / this.byShard.size);
  }

  /** Asks every database, and joins the answers. */
  async all<T>(query: (db: D1Database, shard: number) => Promise<T | T[]>, atOnce?: number): Promise<T[]> {
    return (await mapLimited(this.byShard, ([shard, db]) => query(db, shard), atOnce)).flat() as T[];
  }

  /** Asks each database about its own items, which are seqs or have one, in turn. Joins the answers. */
  async each<Item extends number | { seq: number }, T>(
    items: Item[],
    query: (db: D1Database, items: Item[]) => Promise<T[]>,
  ): Promise<T[]> {
    const groups = groupBy(items, (item) => shardOf(typeof item === "number" ? item : item.seq));
    return (await mapLimited(groups, ([shard, group]) => query(this.get(shard), group), 1)).flat();
  }
}
