import { DAY, HOUR } from "../core/clock.ts";
import { seqRange, timeOf } from "../core/message-id.ts";
import { PRESETS } from "../core/policy.ts";
import { readMessages } from "../store/log/messages.ts";
import { type HourTotal, readBacklog, readStats, readUsage } from "../store/log/totals.ts";
import { countUnsent, findUnsent, type Unsent } from "../store/log/unsent.ts";
import { freeQuotaOf, getAccount } from "./accounts.ts";
import type { Context } from "./context.ts";
import type { OwnedEndpoint } from "./endpoints.ts";

export type Totals = Omit<HourTotal, "hour" | "target">;
export type Bucket = Totals & { start: number };

export const addUp = (rows: Totals[]): Totals =>
  rows.reduce(
    (sum, row) => ({
      succeeded: sum.succeeded + row.succeeded,
      failed: sum.failed + row.failed,
      totalMs: sum.totalMs + row.totalMs,
      slowestMs: Math.max(sum.slowestMs, row.slowestMs),
    }),
    { succeeded: 0, failed: 0, totalMs: 0, slowestMs: 0 },
  );

/** Reads the last `count` hours, and gives the buckets, oldest first, of a target or with no `targets` of the account. */
export async function readActivity(context: Context, accountId: string, count: number, targets?: string[]) {
  const first = Math.floor(context.clock.now() / HOUR) - count + 1;
  const hours = Array.from({ length: count }, (_, index) => first + index);
  const rows = await context.logs.all((db) => readStats(db, accountId, hours, targets));
  return (target: string | null = null): Bucket[] => {
    const own = rows.filter((row) => row.target === target);
    return hours.map((hour) => ({ start: hour * HOUR, ...addUp(own.filter((row) => row.hour === hour)) }));
  };
}

/** How long the delivery that has been due longest has waited; null if none is due. */
export const dueForMs = (context: Context, earliestAt: number | null): number | null =>
  earliestAt !== null && earliestAt <= context.clock.now() ? context.clock.now() - earliestAt : null;

export async function backlogOf(context: Context, accountId?: string) {
  const rows = await context.logs.all((db) => readBacklog(db, accountId));
  const times = rows.flatMap(({ earliestAt }) => earliestAt ?? []);
  return {
    backlog: rows.reduce((sum, { count }) => sum + count, 0),
    earliestAt: times.length > 0 ? Math.min(...times) : null,
  };
}

const holderOf = ({ endpoint }: OwnedEndpoint) => ({ ...endpoint, target: endpoint.id });
const all = (status: Unsent["status"]): Unsent => ({ status, range: seqRange(), asOf: Number.MAX_SAFE_INTEGER });

export async function countWithStatus(
  context: Context,
  owned: OwnedEndpoint,
  status: Unsent["status"],
): Promise<number> {
  const rows = await context.logs.all((db) => countUnsent(db, holderOf(owned), all(status)));
  return rows.reduce((sum, { count }) => sum + count, 0);
}

/** When retention will remove the endpoint's oldest held delivery; null if it has none. */
export async function heldExpiresAt(context: Context, owned: OwnedEndpoint): Promise<number | null> {
  const oldest = await context.logs.all(async (db) =>
    readMessages(db, await findUnsent(db, holderOf(owned), all("held"), 1)),
  );
  const times = oldest.map(({ seq, origin }) => {
    const days = origin === "account" ? PRESETS.standard.retention_days : owned.project.retentionDays;
    return timeOf(seq) + days * DAY;
  });
  return times.length > 0 ? Math.min(...times) : null;
}

export async function usageOf(context: Context, accountId: string, month: string) {
  const freeQuota = freeQuotaOf(context, await getAccount(context, accountId));
  const deliveries = byOrigin(await context.logs.all((db) => readUsage(db, accountId, month)));
  return { deliveries, freeQuota, billable: Math.max(0, deliveries.api + deliveries.inbound - freeQuota) };
}

export function byOrigin(rows: { origin: string; deliveries: number }[]) {
  const of = (origin: string) => rows.reduce((sum, row) => sum + (row.origin === origin ? row.deliveries : 0), 0);
  return { api: of("api"), inbound: of("inbound"), account: of("account"), callback: of("callback") };
}
