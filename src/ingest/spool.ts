import type { NewMessage } from "../log/message-log.ts";

/* Verified requests that D1 could not take. Each is one R2 object: the body, with the rest as its metadata. */

const PREFIX = "spool/";

export type SpooledFields = Pick<
  Required<NewMessage>,
  "accountId" | "ownerId" | "sourceId" | "type" | "eventId" | "contentType" | "headers"
> &
  Pick<NewMessage, "scope" | "requestKey">;

export interface Spooled {
  key: string;
  size: number;
  fields: SpooledFields;
}

/** Each log database has its own folder, so that one that stays down does not hold up the others. */
const folderOf = (shard: number) => `${PREFIX}${shard}/`;

/** `name` must be unique, and sort by time. */
export async function addToSpool(
  bucket: R2Bucket,
  shard: number,
  name: string,
  fields: SpooledFields,
  body: Uint8Array,
) {
  await bucket.put(folderOf(shard) + name, body, { customMetadata: { fields: JSON.stringify(fields) } });
}

export async function shardsWithSpool(bucket: R2Bucket): Promise<number[]> {
  const { delimitedPrefixes } = await bucket.list({ prefix: PREFIX, delimiter: "/" });
  return delimitedPrefixes.map((folder) => Number.parseInt(folder.slice(PREFIX.length), 10));
}

/** Oldest first. */
export async function listSpool(bucket: R2Bucket, shard: number, limit: number): Promise<Spooled[]> {
  const { objects } = await bucket.list({ prefix: folderOf(shard), limit, include: ["customMetadata"] });
  return objects.map(({ key, size, customMetadata }) => ({
    key,
    size,
    fields: JSON.parse(customMetadata?.fields as string),
  }));
}
