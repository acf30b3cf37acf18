import { and, eq, inArray, lt } from "drizzle-orm";
import type { ConfigDb } from "./db.ts";
import { type RequestKey, requestKeys } from "./schema.ts";

const SWEEP_STEP = 5000;

/** Gives the row that holds the key: this one, or an earlier one. */
export async function claimKey(db: ConfigDb, key: RequestKey): Promise<RequestKey> {
  const [, [holder]] = await db.batch([
    db.insert(requestKeys).values(key).onConflictDoNothing(),
    db.select().from(requestKeys).where(eq(requestKeys.id, key.id)),
  ]);
  return holder ?? key;
}

const unanswered = ({ id, reserved }: RequestKey) =>
  and(eq(requestKeys.id, id), eq(requestKeys.reserved, reserved), eq(requestKeys.isAnswered, false));

/** The first answer stays. Gives the row as it is afterwards. */
export async function answerKey(db: ConfigDb, key: RequestKey, sealed: string): Promise<RequestKey | undefined> {
  const [, [holder]] = await db.batch([
    db.update(requestKeys).set({ sealed, isAnswered: true }).where(unanswered(key)),
    db.select().from(requestKeys).where(eq(requestKeys.id, key.id)),
  ]);
  return holder;
}

export async function releaseKey(db: ConfigDb, key: RequestKey): Promise<void> {
  await db.delete(requestKeys).where(unanswered(key));
}

/** A statement for the batch that deletes something, so that a repeat of its unanswered create cannot reuse its id. */
export const releaseId = (db: ConfigDb, projectId: string, id: string) =>
  db
    .delete(requestKeys)
    .where(
      and(
        eq(requestKeys.projectId, projectId),
        eq(requestKeys.reserved, id.replace(/^[a-z]+_/, "")),
        eq(requestKeys.isAnswered, false),
      ),
    );

export async function deleteKeysBefore(db: ConfigDb, time: number): Promise<void> {
  const old = db.select({ id: requestKeys.id }).from(requestKeys).where(lt(requestKeys.createdAt, time));
  await db.delete(requestKeys).where(inArray(requestKeys.id, old.limit(SWEEP_STEP)));
}
