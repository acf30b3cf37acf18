import { SECOND } from "../core/clock.ts";
import { claimChores, finishChores } from "../store/config/chores.ts";
import { syncCallbacks } from "./callback-secret.ts";
import type { Context } from "./context.ts";
import { type Budget, purgeProject } from "./retention.ts";
import { mirrorSource } from "./source-mirror.ts";

/** By then no cache or request from before the change is still at work, so a chore done after that stays done. */
const SETTLE_MS = 30 * SECOND;
const AGAIN_MS = 15 * SECOND;

/** Says whether nothing is left to do. Every one is safe to repeat. */
async function doChore(context: Context, subject: string, budget: Budget): Promise<boolean> {
  if (subject.startsWith("prj_")) return purgeProject(context, subject, budget);
  if (subject.startsWith("src_")) return mirrorSource(context, subject).then(() => true);
  if (subject.startsWith("acc_")) return syncCallbacks(context, subject).then(() => true);
  return !(await context.callObject(subject, (object, call) => object.sync(call))).unlogged;
}

/** Sees up to `limit` changes through to the objects, R2 and the log. */
export async function doChores(context: Context, limit: number, budget: Budget): Promise<void> {
  const now = context.clock.now();
  const chores = await claimChores(context.config, now, now + AGAIN_MS, limit);
  const done: string[] = [];
  for (const { subject } of chores) {
    try {
      if (await doChore(context, subject, budget)) done.push(subject);
    } catch (error) {
      context.fault(`chore for ${subject}`, error);
    }
  }
  if (done.length > 0) await finishChores(context.config, done, now - SETTLE_MS);
}
