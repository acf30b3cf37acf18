import { readBookmark, writeBookmark } from "../config/bookmarks.queries.ts";
import { projectsWithOtherRetention } from "../config/projects.queries.ts";
import { DAY, HOUR, hourOf } from "../core/clock.ts";
import { groupBy } from "../core/collections.ts";
import { seqAt } from "../core/message-id.ts";
import { PRESETS } from "../core/policy.ts";
import type { Context } from "../dependencies.ts";
import { deleteBlobs, listBlobs } from "../log/bodies.ts";
import { blobsInUse } from "../log/messages.ts";
import { type Doomed, deleteMessages, type Expiry, findExpired, findOwned, hideOwner, tidy } from "../log/retention.ts";
import { closeHoursBefore } from "../log/usage.ts";
import { pause } from "../platform/pause.ts";
import { deleteEmailsBefore } from "./emails.queries.ts";
import { unboundLogs } from "./log-size.ts";

/** Short transactions, so that publishing never waits long behind one. */
const STEP_MESSAGES = 1000;
const STEP_DELIVERIES = 5000;
/** Left to publishing and logging after each step, as a database runs one query at a time. */
const BETWEEN_STEPS_MS = 20;
const USUAL_DAYS = PRESETS.standard.retention_days;
const STATS_DAYS = 31;
/** No write that names a body can still be under way this long after the body was put. */
const ORPHAN_AGE_MS = HOUR;

/** How many more steps of two D1 calls this invocation may take. */
export interface Budget {
  steps: number;
}

/** Says whether everything that `find` gives is gone. */
async function removeAll(context: Context, db: D1Database, budget: Budget, find: () => Promise<Doomed[]>) {
  while (budget.steps > 0) {
    budget.steps--;
    const seqs = (await find()).map(({ seq }) => seq);
    if (seqs.length === 0) return true;
    // Rows first: a body left behind is found later as an orphan, but a row without its body could not be sent.
    const deleted = await deleteMessages(db, seqs, STEP_DELIVERIES);
    await deleteBlobs(
      context.env.BODIES,
      deleted.map(({ blob }) => blob),
    );
    await pause(context.clock, BETWEEN_STEPS_MS);
  }
  return false;
}

/** Removes expired messages. Each database gets an equal share of `steps`. */
export async function applyRetention(context: Context, steps: number): Promise<void> {
  const before = (days: number) => seqAt(context.clock.now() - days * DAY);
  const others = await projectsWithOtherRetention(context.config, USUAL_DAYS);
  const expiries: Expiry[] = [
    { before: before(USUAL_DAYS), owners: { except: others.map(({ id }) => id) } },
    ...[...groupBy(others, ({ days }) => days)].map(([days, projects]) => ({
      before: before(days),
      owners: { only: projects.map(({ id }) => id) },
    })),
  ];
  // A different one goes first each time, so that a long backlog of one cannot starve the others.
  expiries.push(...expiries.splice(0, Math.floor(context.random.fraction() * expiries.length)));
  await context.logs.all(async (db) => {
    const budget = { steps: Math.ceil(steps / context.logs.byShard.size) };
    for (const expiry of expiries) await removeAll(context, db, budget, () => findExpired(db, expiry, STEP_MESSAGES));
    return [];
  });
}

/** Removes a deleted project's messages, pending or not. Says whether none is left. */
export async function purgeProject(context: Context, projectId: string, budget: Budget): Promise<boolean> {
  for (const db of context.logs.byShard.values()) {
    if (budget.steps <= 0) return false;
    await hideOwner(db, projectId);
    if (!(await removeAll(context, db, budget, () => findOwned(db, projectId, STEP_MESSAGES)))) return false;
  }
  return true;
}

/** Deletes bodies that no message names: the write of their row failed, or their own deletion did. It cycles through R2. */
export async function removeOrphans(context: Context): Promise<void> {
  const { BODIES } = context.env;
  const after = (await readBookmark(context.config, "orphans")) || undefined;
  const keys = await listBlobs(BODIES, after, context.clock.now() - ORPHAN_AGE_MS, STEP_MESSAGES);
  if (keys.length === 0 && !after) return;
  const used = new Set(await context.logs.all((db) => blobsInUse(db, keys)));
  const orphans = keys.filter((key) => !used.has(key));
  // The bodies of a database whose binding was dropped by mistake look just like orphans.
  if (orphans.length > 0 && (await unboundLogs(context)).length === 0) await deleteBlobs(BODIES, orphans);
  await writeBookmark(context.config, "orphans", keys[STEP_MESSAGES - 1] ?? "");
}

export async function removeLeftovers(context: Context): Promise<void> {
  const cutoff = context.clock.now() - STATS_DAYS * DAY;
  await context.logs.all(async (db) => {
    // The last hour stays open, for the deliveries that are still on their way to the log.
    await closeHoursBefore(db, hourOf(context.clock.now()) - 1);
    await tidy(db, hourOf(cutoff), STEP_DELIVERIES);
    return [];
  });
  await deleteEmailsBefore(context.config, cutoff);
}
