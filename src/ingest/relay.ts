import { existingProjectIds } from "../config/projects.queries.ts";
import { SECOND, TIMED_OUT, within } from "../core/clock.ts";
import { chunks, mapLimited } from "../core/collections.ts";
import { HooklineError } from "../core/errors.ts";
import { MIB } from "../core/limits.ts";
import type { Needs } from "../dependencies.ts";
import type { Receipt } from "../log/message-log.ts";
import { acceptPrepared } from "./accept.ts";
import { addToSpool, listSpool, type Spooled, type SpooledFields, shardsWithSpool } from "./spool.ts";

type Deps = Needs<
  | "bucket"
  | "callObject"
  | "clock"
  | "db"
  | "fault"
  | "ids"
  | "inBackground"
  | "log"
  | "logger"
  | "queue"
  | "random"
  | "routers"
  | "uploads"
  | "waitUntil"
>;

/** With the look-up's deadline and a write to R2, this stays within the three seconds that Slack and Zoom wait. */
const WRITE_MS = 1.5 * SECOND;
/** A step must end well before a deleted project's purge does, or it could write behind it. */
const STEP_REQUESTS = 100;
const STEP_BYTES = 50 * MIB;

/** Whether a `webhook-id` is that of a message this install relayed, which a source would otherwise relay for ever. */
export async function isOwnRelay(deps: Needs<"log">, webhookId: string | null): Promise<boolean> {
  if (webhookId === null) return false;
  // With D1 down the request is taken, and the loop ends on its next round.
  const message = await deps.log.find(webhookId).catch(() => undefined);
  return message?.origin === "inbound";
}

const prepareInbound = (deps: Needs<"log">, shard: number, fields: SpooledFields, body: Uint8Array) =>
  deps.log.prepare({ scope: fields.sourceId, ...fields, shard, body, origin: "inbound" });

/**
 * Stores a verified request: as a message, or in the spool if D1 fails or is slow. Its event id is the same in both,
 * so a write that commits after all makes the spooled copy a duplicate.
 */
export async function storeInbound(
  deps: Deps,
  shard: number,
  fields: SpooledFields,
  body: Uint8Array,
): Promise<Receipt | "spooled"> {
  let writing: Promise<Receipt[]> | undefined;
  try {
    // A stalled write holds only what is prepared, and so does not keep a large body in memory.
    writing = acceptPrepared(deps, [await prepareInbound(deps, shard, fields, body)]);
    const written = await within(deps.clock, WRITE_MS, writing);
    if (written !== TIMED_OUT) return written[0] as Receipt;
    deps.waitUntil(writing.catch(() => {}));
  } catch (error) {
    deps.fault("inbound", error);
  }
  try {
    await addToSpool(deps.bucket, shard, deps.ids.next("req"), fields, body);
    deps.logger("spooled", { source_id: fields.sourceId, size: body.length });
    return "spooled";
  } catch (error) {
    deps.fault("spool", error);
  }
  const [late] = (await writing?.catch(() => {})) ?? [];
  if (late) return late;
  throw new HooklineError(
    "service.unavailable",
    "Storage is not answering, so the event is not stored. Send it again.",
  );
}

/** Gives nothing if another sweep has taken it meanwhile. */
function load(deps: Needs<"bucket" | "log" | "uploads">, shard: number, { key, size, fields }: Spooled) {
  return deps.uploads.hold(fields.sourceId, size, async () => {
    const object = await deps.bucket.get(key);
    return object ? [await prepareInbound(deps, shard, fields, await object.bytes())] : [];
  });
}

/** Says whether it found anything. */
async function drainStep(deps: Deps, shard: number): Promise<boolean> {
  const { bucket } = deps;
  const [spooled] = chunks(await listSpool(bucket, shard, STEP_REQUESTS), STEP_BYTES, ({ size }) => size);
  if (!spooled) return false;
  // A deleted source's requests were acknowledged, so they still go out. A deleted project's must not come back.
  const owners = spooled.map(({ fields }) => fields.ownerId);
  const projects = await existingProjectIds(deps.db, owners);
  const wanted = spooled.filter(({ fields }) => projects.includes(fields.ownerId));
  const messages = (await mapLimited(wanted, (each) => load(deps, shard, each))).flat();
  if (messages.length > 0) await acceptPrepared(deps, messages);
  await bucket.delete(spooled.map(({ key }) => key));
  deps.logger("unspooled", { count: wanted.length, dropped: spooled.length - wanted.length });
  return true;
}

/** Moves spooled requests into the log, oldest first. A step makes two or three D1 calls. */
export async function drainSpool(deps: Deps, steps: number): Promise<void> {
  const shards = await shardsWithSpool(deps.bucket);
  const share = Math.ceil(steps / shards.length);
  const drain = async (shard: number) => {
    for (let step = 0; step < share; step++) if (!(await drainStep(deps, shard))) break;
  };
  await mapLimited(shards, drain, 1);
}
