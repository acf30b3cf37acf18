import { sortable } from "../core/ids.ts";
import { listOf, sql } from "./sql.ts";
import type { Storage } from "./storage.ts";

/** Keys from before installs had ids are directly under `bodies/`. Whose those are is known only from a message. */
export const blobFolder = (install: string): string => `bodies/${install}/`;

/** Keys sort by time, so that a search for orphans can stop where the recent ones begin. */
export const blobKey = (install: string, time: number, nonce: string): string =>
  `${blobFolder(install)}${sortable(time)}-${nonce}`;

export async function deleteBlobs(bucket: R2Bucket, messages: { blob: string | null }[]): Promise<void> {
  const keys = messages.flatMap(({ blob }) => blob ?? []);
  if (keys.length > 0) await bucket.delete(keys);
}

/** An erased message keeps its key until the body is known to be gone, so that a repeat can finish the job. */
export async function deleteErasedBlobs({ dbs, bucket }: Storage, erased: { seq: number; blob: string | null }[]) {
  const stored = erased.filter(({ blob }) => blob !== null);
  await deleteBlobs(bucket, stored);
  await dbs.each(stored, (db, some) =>
    sql`update messages set blob = null where seq in ${listOf(some.map(({ seq }) => seq))}`.rows(db),
  );
}
