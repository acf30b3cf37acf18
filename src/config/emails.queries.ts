import { and, eq, isNotNull, lt, lte, min, sql } from "drizzle-orm";
import type { ConfigDb } from "./db.ts";
import { type Email, emails } from "./schema.ts";

const unsent = isNotNull(emails.dueAt);

/** An id that is already there is left alone. */
export async function queueEmail(db: ConfigDb, email: Omit<Email, "dueAt">): Promise<void> {
  await db
    .insert(emails)
    .values({ ...email, dueAt: email.createdAt })
    .onConflictDoNothing();
}

/** Takes the first unsent email of each subject where it is due, and puts it off until `again` in case it fails. */
export function claimEmails(db: ConfigDb, now: number, again: number, limit: number): Promise<Email[]> {
  const firsts = db
    .select({ id: min(emails.id) })
    .from(emails)
    .where(unsent)
    .groupBy(emails.subject);
  const due = db
    .select({ id: emails.id })
    .from(emails)
    .where(and(sql`${emails.id} in ${firsts}`, lte(emails.dueAt, now)))
    // Projects take turns, so that one with many failing endpoints cannot delay the others' warnings.
    .orderBy(
      sql`row_number() over (partition by ${emails.topic} ->> '$.notice.projectId' order by ${emails.dueAt})`,
      emails.dueAt,
    )
    .limit(limit);
  return db.update(emails).set({ dueAt: again }).where(sql`${emails.id} in ${due}`).returning();
}

export async function markEmailSent(db: ConfigDb, id: string): Promise<void> {
  await db.update(emails).set({ dueAt: null }).where(eq(emails.id, id));
}

export const countUnsentEmails = async (db: ConfigDb): Promise<number> => await db.$count(emails, unsent);

export async function deleteEmailsBefore(db: ConfigDb, time: number): Promise<void> {
  await db.delete(emails).where(lt(emails.createdAt, time));
}
