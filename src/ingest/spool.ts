/* Verified requests that D1 could not take. Each is one R2 object: the body, with the rest as its metadata. */
import type { NewMessage } from "../log/message-log.ts";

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

/** Each shard has its own, so that one that stays down does not hold up the others. */
export interface Folder {
  prefix: string;
  shard: number;
  /** Its name has no install's id, so any install with this bucket may have written to it. */
  isShared: boolean;
}

export const spoolFolder = (install: string | undefined, shard: number): Folder => ({
  prefix: `${PREFIX}${install ? `${install}-` : ""}${shard}/`,
  shard,
  isShared: !install,
});

/** `name` must be unique, and sort by time. */
export async function addToSpool(
  bucket: R2Bucket,
  folder: Folder,
  name: string,
  fields: SpooledFields,
  body: Uint8Array,
) {
  await bucket.put(folder.prefix + name, body, { customMetadata: { fields: JSON.stringify(fields) } });
}

/** The folders that hold anything, apart from other installs'. */
export async function spoolFolders(bucket: R2Bucket, install: string): Promise<Folder[]> {
  const { delimitedPrefixes } = await bucket.list({ prefix: PREFIX, delimiter: "/" });
  return delimitedPrefixes.flatMap((prefix) => {
    const [, whose, shard] = /\/(?:(\w+)-)?(\d+)\/$/.exec(prefix) ?? [];
    return shard && (whose ?? install) === install ? [spoolFolder(whose, Number(shard))] : [];
  });
}

/** Oldest first. */
export async function listFolder(
  bucket: R2Bucket,
  { prefix }: Folder,
  limit?: number,
  startAfter?: string,
): Promise<Spooled[]> {
  const { objects } = await bucket.list({ prefix, limit, startAfter, include: ["customMetadata"] });
  return objects.map(({ key, size, customMetadata }) => ({
    key,
    size,
    fields: JSON.parse(customMetadata?.fields as string),
  }));
}
