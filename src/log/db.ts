import { groupBy, mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import { shardOf } from "../core/message-id.ts";

/*
 * The log's queries are plain SQL: they are built around json_each, so that one statement carries a whole batch,
 * and their plans matter too much to leave to a query builder.
 */

export const bindingName = (shard: number): string => (shard === 0 ? "DB" : `LOG_${shard}`);

/** The log databases, by number. Number 0 also holds the configuration, and every account-wide message. */
export class LogDbs {
  constructor(readonly byShard: Map<number, D1Database>) {}

  get(shard: number): D1Database {
    const db = this.byShard.get(shard);
    if (db) return db;
    throw new HooklineError("service.not_configured", `The log database ${bindingName(shard)} is no longer bound.`);
  }

  /** Asks every database, and joins the answers. */
  async all<T>(query: (db: D1Database, shard: number) => Promise<T[]>, atOnce?: number): Promise<T[]> {
    return (await mapLimited(this.byShard, ([shard, db]) => query(db, shard), atOnce)).flat();
  }

  /** Asks each database about the items whose seqs it holds, one after another, and joins the answers. */
  async bySeq<Item, T>(
    items: Item[],
    seqOf: (item: Item) => number,
    query: (db: D1Database, items: Item[]) => Promise<T[]>,
  ): Promise<T[]> {
    const groups = groupBy(items, (item) => shardOf(seqOf(item)));
    return (await mapLimited(groups, ([shard, group]) => query(this.get(shard), group), 1)).flat();
  }

  holding(seq: number): D1Database {
    return this.get(shardOf(seq));
  }
}

/** A piece of SQL and the values of its `?`s. */
export class Sql {
  constructor(
    readonly text: string,
    readonly values: unknown[] = [],
  ) {}

  on(db: D1Database): D1PreparedStatement {
    return db.prepare(this.text).bind(...this.values);
  }

  async rows<T>(db: D1Database): Promise<T[]> {
    return (await this.on(db).all<T>()).results;
  }
}

/** Binds every interpolated value, an array as JSON. A nested `sql` is spliced in, and `undefined` is left out. */
export function sql(strings: TemplateStringsArray, ...parts: unknown[]): Sql {
  let text = strings[0] ?? "";
  const values: unknown[] = [];
  for (const [index, part] of parts.entries()) {
    if (part instanceof Sql) {
      text += part.text;
      values.push(...part.values);
    } else if (part !== undefined) {
      text += "?";
      values.push(Array.isArray(part) ? JSON.stringify(part) : part);
    }
    text += strings[index + 1];
  }
  return new Sql(text, values);
}

/** The right side of an `in`. */
export const listOf = (values: unknown[]): Sql => sql`(select value from json_each(${values}))`;

/** `and COLUMN = value`, or nothing when there is no value. */
export const andEquals = (column: string, value: string | undefined): Sql | undefined =>
  value === undefined ? undefined : new Sql(`and ${column} = ?`, [value]);

export const andAmong = (column: string, values: readonly string[] | undefined): Sql | undefined =>
  values && sql`and ${new Sql(column)} in ${listOf([...values])}`;

/** Runs the statements as one transaction, in one call. */
export const transact = <T>(db: D1Database, statements: Sql[]): Promise<D1Result<T>[]> =>
  db.batch<T>(statements.map((statement) => statement.on(db)));

export async function sizeInBytes(db: D1Database): Promise<number> {
  return (await sql`select 1`.on(db).run()).meta.size_after;
}
