import { readBookmark } from "../config/bookmarks.queries.ts";
import { countEndpoints } from "../config/endpoints.queries.ts";
import { hourOf, MINUTE } from "../core/clock.ts";
import { timeOf } from "../core/message-id.ts";
import type { Context } from "../dependencies.ts";
import { shardsWithSpool } from "../ingest/spool.ts";
import { countUnrouted } from "../log/outbox.ts";
import { readRecentAttempts } from "../log/totals.ts";
import { readUsage } from "../log/usage.ts";
import { countUnsentEmails } from "../upkeep/emails.queries.ts";
import { canEmail } from "../upkeep/emails.ts";
import { countSecretsByKey } from "../upkeep/key-rotation.ts";
import { logSizes, unboundLogs } from "../upkeep/log-size.ts";
import { backlogOf, byOrigin } from "./stats.ts";

const LATE_MS = 5 * MINUTE;

/** How the whole install is doing, with what needs the operator's attention in plain words. */
export async function readStatus(context: Context) {
  const { settings } = context;
  const now = context.clock.now();
  const sweptAt = await readBookmark(context.config, "last_sweep");
  const lastSweepAt = sweptAt ? Number(sweptAt) : null;
  const outboxes = await context.logs.all(countUnrouted);
  const oldest = outboxes.flatMap((outbox) => (outbox.oldest === null ? [] : now - timeOf(outbox.oldest)));
  const unrouted = {
    count: outboxes.reduce((sum, { count }) => sum + count, 0),
    oldestMs: oldest.length > 0 ? Math.max(0, ...oldest) : null,
  };
  const logs = await logSizes(context);
  const secrets = await countSecretsByKey(context);
  const unbound = await unboundLogs(context);
  const spooled = await shardsWithSpool(context.env.BODIES).catch(() => null);

  const missing = [
    ...unbound,
    ...(settings.encryptionKeys.length > 0 ? [] : ["ENCRYPTION_KEY"]),
    ...(context.env.EMAIL ? [] : ["EMAIL"]),
    ...(settings.emailFrom ? [] : ["EMAIL_FROM"]),
    ...(settings.operatorEmail ? [] : ["OPERATOR_EMAIL"]),
  ];
  const problems = [
    ...settings.problems,
    !canEmail(context) &&
      "Email is not configured, so warnings go out as account events only. Bind EMAIL and set EMAIL_FROM.",
    (lastSweepAt === null || now - lastSweepAt > LATE_MS) &&
      "No sweep has finished in the last five minutes. Check the cron trigger, and the Worker's log for faults.",
    (unrouted.oldestMs ?? 0) > LATE_MS &&
      "Messages have waited over five minutes to be routed. Check the queue's consumer.",
    secrets.unreadable > 0 &&
      `Wrong encryption key: ${secrets.unreadable} stored secrets are under a key that ENCRYPTION_KEY does not list. Their deliveries wait until it does.`,
    ...unbound.map((binding) => `Projects keep their log in ${binding}, which is not bound. Bind that database again.`),
    spooled === null && "R2 is not answering, so large bodies can be neither stored nor sent.",
    Boolean(spooled?.length) && "Inbound requests that D1 could not take are waiting in R2 for the sweep.",
    ...logs.map(({ binding, nearlyFull }) => nearlyFull && `The log database ${binding} is over 70% full.`),
  ].filter((problem) => typeof problem === "string");

  const email = { configured: canEmail(context), unsent: await countUnsentEmails(context.config) };
  return { lastSweepAt, unrouted, logs, secrets, email, missing, problems };
}

/** The status, and the totals that only the metrics show. */
export async function readMetrics(context: Context) {
  const lastDay = hourOf(context.clock.now()) - 23;
  const attempts = await context.logs.all((db) => readRecentAttempts(db, lastDay));
  return {
    ...(await readStatus(context)),
    ...(await backlogOf(context)),
    deliveries: byOrigin(await context.logs.all((db) => readUsage(db))),
    endpoints: (await countEndpoints(context.config)) ?? { total: 0, off: 0, failing: 0 },
    attempts: {
      succeeded: attempts.reduce((sum, row) => sum + row.succeeded, 0),
      failed: attempts.reduce((sum, row) => sum + row.failed, 0),
    },
  };
}
