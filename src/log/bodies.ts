import { sortable } from "../core/ids.ts";

const PREFIX = "bodies/";

/** Keys sort by time, so that a search for orphans can stop where the recent ones begin. */
export const blobKey = (time: number, nonce: string): string => `${PREFIX}${sortable(time)}-${nonce}`;

/** Up to `limit` keys after `after` that were made before `time`. */
export async function listBlobs(bucket: R2Bucket, after: string | undefined, time: number, limit: number) {
  const { objects } = await bucket.list({ prefix: PREFIX, startAfter: after, limit });
  return objects.map(({ key }) => key).filter((key) => key < blobKey(time, ""));
}

export async function deleteBlobs(bucket: R2Bucket, keys: (string | null | undefined)[]): Promise<void> {
  const present = keys.filter((key) => typeof key === "string");
  if (present.length > 0) await bucket.delete(present);
}
