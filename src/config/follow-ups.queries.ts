import { and, lte, type SQL, sql } from "drizzle-orm";
import { among, type ConfigDb } from "./db.ts";
import { type endpoints, type FollowUp, followUps, type sources } from "./schema.ts";

// The two `add` functions return statements, to be awaited or to join the batch that makes the change.

const restart = (now: number) => ({ target: followUps.subject, set: { changedAt: now, dueAt: now } });

export const addFollowUps = (db: ConfigDb, subjects: string[], now: number) =>
  db
    .insert(followUps)
    .select(sql`select value, ${now}, ${now} from json_each(${JSON.stringify(subjects)}) where true`)
    .onConflictDoUpdate(restart(now));

export const addFollowUpsFor = (db: ConfigDb, table: typeof endpoints | typeof sources, where: SQL, now: number) =>
  db
    .insert(followUps)
    .select(sql`select ${table.id}, ${now}, ${now} from ${table} where ${where}`)
    .onConflictDoUpdate(restart(now));

/** Takes the follow-ups that are due, and puts them off until `again` in case they stay unfinished. */
export function claimFollowUps(db: ConfigDb, now: number, again: number, limit: number): Promise<FollowUp[]> {
  const due = db.select({ subject: followUps.subject }).from(followUps).where(lte(followUps.dueAt, now));
  return db
    .update(followUps)
    .set({ dueAt: again })
    .where(sql`${followUps.subject} in ${due.orderBy(followUps.dueAt).limit(limit)}`)
    .returning();
}

/** Leaves any whose subject has changed again since `changedBy`. */
export async function finishFollowUps(db: ConfigDb, subjects: string[], changedBy: number): Promise<void> {
  await db.delete(followUps).where(and(among(followUps.subject, subjects), lte(followUps.changedAt, changedBy)));
}

export async function subjectsWithFollowUps(db: ConfigDb, subjects: string[]): Promise<string[]> {
  return (await db.select().from(followUps).where(among(followUps.subject, subjects))).map(({ subject }) => subject);
}
