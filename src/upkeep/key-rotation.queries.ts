import { and, count, eq, isNotNull, sql } from "drizzle-orm";
import type { ConfigDb } from "../config/db.ts";
import { addFollowUps } from "../config/follow-ups.queries.ts";
import { accounts, endpoints, requestKeys, sources } from "../config/schema.ts";

/** The tables that hold encrypted values. */
export const SEALED_TABLES = [accounts, endpoints, sources, requestKeys] as const;
type SealedTable = (typeof SEALED_TABLES)[number];

const keyIdOf = (table: SealedTable) => sql<string>`substr(${table.sealed}, 1, instr(${table.sealed}, '.') - 1)`;

export const countByKey = (db: ConfigDb, table: SealedTable) =>
  db
    .select({ keyId: keyIdOf(table), count: count() })
    .from(table)
    .where(isNotNull(table.sealed))
    .groupBy(keyIdOf(table));

export const sealedUnder = (db: ConfigDb, table: SealedTable, keyIds: string[], limit: number) =>
  db
    .select({ id: table.id, sealed: sql<string>`${table.sealed}` })
    .from(table)
    .where(sql`${keyIdOf(table)} in ${keyIds}`)
    .limit(limit);

export interface Resealed {
  id: string;
  before: string;
  after: string;
}

/** Skips a row that has changed since it was read. Follow-ups carry the new value to the copies in objects and R2. */
export async function reseal(db: ConfigDb, table: SealedTable, rows: Resealed[], now: number): Promise<void> {
  const ids = table === requestKeys ? [] : rows.map(({ id }) => id);
  const updates = rows.map(({ id, before, after }) =>
    db
      .update(table)
      .set({ sealed: after, version: sql`${table.version} + 1` })
      .where(and(eq(table.id, id), eq(table.sealed, before))),
  );
  await db.batch([addFollowUps(db, ids, now), ...updates]);
}
