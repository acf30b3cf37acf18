import { readBookmark } from "./bookmarks.queries.ts";
import type { ConfigDb } from "./db.ts";

/** The id that a migration gave this install. It is in the keys of its objects in R2, as two installs may share a bucket. */
export class Install {
  /** It never changes. A source's copy in R2 has it too, for when D1 is down. */
  known: string | undefined;

  constructor(private readonly db: ConfigDb) {}

  async id(): Promise<string> {
    this.known ??= await readBookmark(this.db, "install");
    if (!this.known) throw new Error("The database has not been migrated.");
    return this.known;
  }
}
