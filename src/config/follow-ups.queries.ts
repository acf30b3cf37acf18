import { and, lte, type SQL, sql } from "drizzle-orm";
import { among, type ConfigDb } from "./db.ts";
import { type Chore, chores, type endpoints, type sources } from "./schema.ts";

// The two `add` functions return statements, to be awaited or to join the batch that makes the change.

const restart = (now: number) => ({ target: chores.subject, set: { changedAt: now, dueAt: now } });

export const addChores = (db: ConfigDb, subjects: string[], now: number) =>
  db
    .insert(chores)
    .select(sql`select value, ${now}, ${now} from json_each(${JSON.stringify(subjects)}) where true`)
    .onConflictDoUpdate(restart(now));

export const addChoresFor = (db: ConfigDb, table: typeof endpoints | typeof sources, where: SQL, now: number) =>
  db
    .insert(chores)
    .select(sql`select ${table.id}, ${now}, ${now} from ${table} where ${where}`)
    .onConflictDoUpdate(restart(now));

/** Takes the chores that are due, and puts them off until `again` in case they stay unfinished. */
export function claimChores(db: ConfigDb, now: number, again: number, limit: number): Promise<Chore[]> {
  const due = db.select({ subject: chores.subject }).from(chores).where(lte(chores.dueAt, now));
  return db
    .update(chores)
    .set({ dueAt: again })
    .where(sql`${chores.subject} in ${due.orderBy(chores.dueAt).limit(limit)}`)
    .returning();
}

/** Leaves any whose subject has changed again since `changedBy`. */
export async function finishChores(db: ConfigDb, subjects: string[], changedBy: number): Promise<void> {
  await db.delete(chores).where(and(among(chores.subject, subjects), lte(chores.changedAt, changedBy)));
}
