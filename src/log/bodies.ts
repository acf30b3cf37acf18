import { sortable } from "../core/ids.ts";

export const BLOB_PREFIX = "bodies/";

/** Keys sort by time, so that a search for orphans can stop where the recent ones begin. */
export const blobKey = (time: number, nonce: string): string => `${BLOB_PREFIX}${sortable(time)}-${nonce}`;

export async function deleteBlobs(bucket: R2Bucket, messages: { blob: string | null }[]): Promise<void> {
  const keys = messages.flatMap(({ blob }) => blob ?? []);
  if (keys.length > 0) await bucket.delete(keys);
}
