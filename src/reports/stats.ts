import { freeQuotaOf, getAccount } from "../config/accounts.ts";
import type { OwnedEndpoint } from "../config/endpoints.ts";
import { DAY, HOUR, hourOf } from "../core/clock.ts";
import type { Origin } from "../core/message.ts";
import { seqRange, timeOf } from "../core/message-id.ts";
import { PRESETS } from "../core/policy.ts";
import type { Context } from "../dependencies.ts";
import { type HourTotal, readBacklog, readStats } from "../log/totals.ts";
import { countByStatus, findUnsent } from "../log/unsent.ts";
import { readUsage } from "../log/usage.ts";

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
  const first = hourOf(context.clock.now()) - count + 1;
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

export async function unsentCounts(context: Context, endpointId: string) {
  const rows = await context.logs.all((db) => countByStatus(db, endpointId));
  return rows.reduce((sum, row) => ({ held: sum.held + row.held, exhausted: sum.exhausted + row.exhausted }));
}

/** When retention will first remove one of the endpoint's held deliveries; null if it has none. */
export async function heldExpiresAt(context: Context, { endpoint, project }: OwnedEndpoint): Promise<number | null> {
  const expiry = async (shard: number, origins: Origin[], days: number) => {
    const held = { status: "held", range: seqRange(), origins, asOf: Number.MAX_SAFE_INTEGER } as const;
    return (await findUnsent(context.logs.get(shard), endpoint.id, held, 1)).map((seq) => timeOf(seq) + days * DAY);
  };
  const times = [
    ...(await expiry(project.shard, ["api", "inbound"], project.retentionDays)),
    ...(endpoint.accountEvents.length > 0 ? await expiry(0, ["account"], PRESETS.standard.retention_days) : []),
  ];
  return times.length > 0 ? Math.min(...times) : null;
}

export async function usageOf(context: Context, accountId: string, month: string) {
  const freeQuota = freeQuotaOf(context, await getAccount(context, accountId));
  const deliveries = byOrigin(await context.logs.all((db) => readUsage(db, { accountId, month })));
  return { deliveries, freeQuota, billable: Math.max(0, deliveries.api + deliveries.inbound - freeQuota) };
}

export function byOrigin(rows: { origin: string; deliveries: number }[]) {
  const of = (origin: string) => rows.reduce((sum, row) => sum + (row.origin === origin ? row.deliveries : 0), 0);
  return { api: of("api"), inbound: of("inbound"), account: of("account"), callback: of("callback") };
}
