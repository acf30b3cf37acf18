import { readBookmark, writeBookmark } from "../config/bookmarks.queries.ts";
import { expireListeners } from "../config/listeners.ts";
import { SECOND } from "../core/clock.ts";
import { mapLimited } from "../core/collections.ts";
import { seqAt } from "../core/message-id.ts";
import type { Context } from "../dependencies.ts";
import { drainSpool } from "../ingest/relay.ts";
import { checkMessages, nextStragglers, targetsDueBefore } from "../log/outbox.ts";
import { enqueue } from "../routing/router.ts";
import { sendEmails } from "./emails.ts";
import { doChores } from "./follow-ups.ts";
import { resealSecrets } from "./key-rotation.ts";
import { warnOfFullLogs } from "./log-size.ts";
import { applyRetention, removeLeftovers, removeOrphans } from "./retention.ts";

/** A message is normally routed and logged well within this time. */
const STRAGGLING_AFTER_MS = 5 * SECOND;
const STALLED_AFTER_MS = 10 * SECOND;
const UPKEEP_EVERY_MS = 50 * SECOND;
const CHECK_STEP = 10_000;
const CHASE_STEP = 4000;
const MOST_WAKES = 2000;

/** One sweep may make 1,000 calls to D1. These shares add up to about 950, and are divided among the databases. */
const SHARES = { checks: 40, chases: 20, chores: 80, emails: 30, spool: 15, retention: 180 };

async function wake(context: Context, targets: Set<string>): Promise<void> {
  // From a random place, so that every one gets its turn when there are too many for one sweep.
  const all = [...targets];
  const start = Math.floor(context.random.fraction() * all.length);
  const some = [...all.slice(start), ...all.slice(0, start)].slice(0, MOST_WAKES);
  await mapLimited(some, (target) => context.callObject(target, (object, call) => object.wake(call)));
}

/** Queues again what is still unrouted, and notes the objects that seem to have stalled. */
async function sweepLog(context: Context, db: D1Database, stalled: Set<string>): Promise<void> {
  const now = context.clock.now();
  const share = (steps: number) => Math.ceil(steps / context.logs.byShard.size);
  for (let step = 0; step < share(SHARES.checks); step++) {
    if (!(await checkMessages(db, seqAt(now - STRAGGLING_AFTER_MS), CHECK_STEP))) break;
  }
  for (const target of await targetsDueBefore(db, now - STALLED_AFTER_MS)) stalled.add(target);
  for (let step = 0; step < share(SHARES.chases); step++) {
    const { found, more } = await nextStragglers(db, CHASE_STEP);
    for (const target of found.flatMap(({ silentTargets }) => silentTargets)) stalled.add(target);
    await enqueue(
      context,
      found.filter(({ routed }) => !routed),
    );
    if (!more) break;
  }
}

/** The scheduled handler: whatever a lost queue message, a dead alarm or a failed call has left undone. */
export async function sweep(context: Context): Promise<void> {
  const { config, clock } = context;
  let complete = true;
  const step = (name: string, work: () => Promise<unknown>) =>
    work().catch((error: unknown) => {
      complete = false;
      context.fault(`sweep: ${name}`, error);
    });

  await step("spool", () => drainSpool(context, SHARES.spool));
  const stalled = new Set<string>();
  for (const db of context.logs.byShard.values()) await step("outbox", () => sweepLog(context, db, stalled));
  await step("stalled objects", () => wake(context, stalled));
  await step("encryption key", () => resealSecrets(context));
  await step("chores", () => doChores(context, { steps: SHARES.chores }));
  await step("emails", () => sendEmails(context, Math.ceil(SHARES.emails / context.logs.byShard.size)));
  await step("retention", () => applyRetention(context, SHARES.retention));
  await step("upkeep", async () => {
    if (clock.now() - Number((await readBookmark(config, "last_upkeep")) ?? 0) < UPKEEP_EVERY_MS) return;
    await writeBookmark(config, "last_upkeep", String(clock.now()));
    await warnOfFullLogs(context);
    await expireListeners(context);
    await removeLeftovers(context);
    await removeOrphans(context);
  });
  if (complete) await step("bookmark", () => writeBookmark(config, "last_sweep", String(clock.now())));
}
