/*
 * The log's queries are plain SQL: they are built around json_each, so that one statement carries a whole batch,
 * and their plans matter too much to leave to a query builder.
 */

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

  /** The `seq` of each row. */
  async seqs(db: D1Database): Promise<number[]> {
    return (await this.rows<{ seq: number }>(db)).map(({ seq }) => seq);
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
