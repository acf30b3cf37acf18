import { type Column, lt, type SQL, sql } from "drizzle-orm";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";

export type ConfigDb = DrizzleD1Database & { $client: D1Database };

export const openConfig = (binding: D1Database): ConfigDb => drizzle(binding);

/** Rows come newest first. `limit` is the number to read; `before` is an id. */
export interface IdPage {
  limit: number;
  before?: string;
}

export const beforeCursor = (id: Column, page: IdPage): SQL | undefined =>
  page.before === undefined ? undefined : lt(id, page.before);

/** `IN` with one parameter however long the list, as D1 takes only 100. */
export const among = (column: Column, values: unknown[]): SQL =>
  sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
