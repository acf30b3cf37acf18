import { and, count, eq, gt, gte, inArray, isNotNull, lt, lte, max, min, or, sql } from "drizzle-orm";
import type { ConfigDb } from "./db.ts";
import { type Email, emails } from "./schema.ts";

/** An email holds back the later ones on its subject for this many tries, which outlast a passing failure. */
export const TRIES_IN_ORDER = 3;

const unsent = isNotNull(emails.dueAt);

/** An id that is already there is left alone. */
export async function queueEmail(db: ConfigDb, email: Omit<Email, "dueAt" | "tries" | "failure">): Promise<void> {
  await db
    .insert(emails)
    .values({ ...email, dueAt: email.createdAt })
    .onConflictDoNothing();
}

/** Takes due emails that wait for no other, and puts them off until `again` in case this invocation ends. */
export function claimEmails(db: ConfigDb, now: number, again: number, limit: number): Promise<Email[]> {
  const firsts = db
    .select({ id: min(emails.id) })
    .from(emails)
    .where(and(unsent, lt(emails.tries, TRIES_IN_ORDER)))
    .groupBy(emails.subject);
  const due = db
    .select({ id: emails.id })
    .from(emails)
    .where(and(or(inArray(emails.id, firsts), gte(emails.tries, TRIES_IN_ORDER)), unsent, lte(emails.dueAt, now)))
    // Refused ones go last, and projects take turns, so that one with many failing endpoints cannot delay the others' warnings.
    .orderBy(
      gte(emails.tries, TRIES_IN_ORDER),
      sql`row_number() over (partition by ${emails.topic} ->> '$.notice.projectId' order by ${emails.dueAt})`,
      emails.dueAt,
    )
    .limit(limit);
  return db.update(emails).set({ dueAt: again }).where(sql`${emails.id} in ${due}`).returning();
}

export async function markEmailSent(db: ConfigDb, id: string): Promise<void> {
  await db.update(emails).set({ dueAt: null, failure: null }).where(eq(emails.id, id));
}

/** With a null `dueAt` it is given up. */
export async function markEmailFailed(db: ConfigDb, email: Email, failure: string, dueAt: number | null) {
  await db
    .update(emails)
    .set({ dueAt, failure, tries: email.tries + 1 })
    .where(eq(emails.id, email.id));
}

/** The emails made since a time that keep being refused, with the reason for one of them. */
export const countRefusedEmails = (db: ConfigDb, since: number) =>
  db
    .select({ count: count(), failure: max(emails.failure) })
    .from(emails)
    .where(and(gt(emails.createdAt, since), isNotNull(emails.failure), gte(emails.tries, TRIES_IN_ORDER)))
    .get();

export const countUnsentEmails = async (db: ConfigDb): Promise<number> => await db.$count(emails, unsent);

export async function deleteEmailsBefore(db: ConfigDb, time: number): Promise<void> {
  await db.delete(emails).where(lt(emails.createdAt, time));
}
