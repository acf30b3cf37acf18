import { appending } from "./append.ts";
import type { MessageLog } from "./message-log.ts";
import { migrations } from "./migrations.ts";
import { outbox } from "./outbox.ts";
import { reading } from "./read.ts";
import { recording } from "./record.ts";
import { removal } from "./removal.ts";
import type { Storage } from "./storage.ts";
import { totals } from "./totals.ts";
import { unsent } from "./unsent.ts";

/** The message log on D1 and R2. */
export const openMessageLog = (storage: Storage): MessageLog => ({
  ...appending(storage),
  ...outbox(storage),
  ...recording(storage),
  ...unsent(storage),
  ...reading(storage),
  ...totals(storage),
  ...removal(storage),
  ...migrations(storage),
});
