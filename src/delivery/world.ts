import { findAccount } from "../config/accounts.queries.ts";
import { findEndpoint, saveHealth } from "../config/endpoints.queries.ts";
import { callbackAccount, endpointIdOf } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import { PRESETS, resolvePolicy } from "../core/policy.ts";
import type { TargetConfig } from "../core/target.ts";
import type { Context } from "../dependencies.ts";
import { publishNotices } from "../ingest/notices.ts";
import { newestDelivery, readDeliveries } from "../log/deliveries.ts";
import { saveEntries } from "../log/entries.ts";
import { readMessages, toParcel } from "../log/messages.ts";
import { cancelHeld, countUnsent, findUnsent } from "../log/unsent.ts";
import type { Upstream, World } from "./ports.ts";
import { httpSender } from "./sender.ts";

const CANCEL_STEP = 1000;

async function readConfig(context: Context, target: string): Promise<TargetConfig | null> {
  const accountId = callbackAccount(target);
  if (accountId) {
    const account = await findAccount(context.config, accountId);
    if (!account?.sealed) return null;
    const { version, sealed } = account;
    const fixed = { projectId: null, url: null, rateLimit: null, paused: false, activation: 0, lastOff: null };
    return { kind: "callback", version, accountId, sealed, policy: PRESETS.standard, ...fixed };
  }
  const found = await findEndpoint(context.config, target);
  if (!found) return null;
  const { endpoint, project } = found;
  return {
    kind: endpoint.expiresAt === null ? "endpoint" : "listener",
    version: endpoint.version,
    accountId: endpoint.accountId,
    projectId: endpoint.projectId,
    url: endpoint.url,
    sealed: endpoint.sealed,
    policy: resolvePolicy(project.policy, endpoint.policy),
    rateLimit: endpoint.rateLimit,
    paused: endpoint.pausedAt !== null,
    activation: endpoint.activation,
    lastOff: endpoint.lastOff,
  };
}

function createUpstream(context: Context): Upstream {
  const { logs } = context;
  const inTurn = <T>(query: (db: D1Database) => Promise<T[]>) => logs.all(query, 1);
  const standings: Upstream["standings"] = async (target, seqs) => {
    const rows = await logs.bySeq(seqs, Number, (db, some) => readDeliveries(db, some, target));
    return new Map(rows.map((row) => [row.seq, row]));
  };
  return {
    standings,
    config: (target) => readConfig(context, target),
    async newestLoggedSeq(target) {
      const newest = (db: D1Database) => newestDelivery(db, target);
      const rows = await (callbackAccount(target) ? newest(logs.get(0)) : inTurn(newest));
      return Math.max(0, ...rows.map(({ seq }) => seq));
    },
    async load(target, seqs) {
      const messages = await logs.bySeq(seqs, Number, (db, some) => readMessages(db, some, { withBody: true }));
      const logged = await standings(target, seqs);
      return messages.map((message) => ({ parcel: toParcel(message), standing: logged.get(message.seq) }));
    },
    // Entries go last. Until they are in, the log shows the deliveries as unfinished and the sweep keeps this object awake.
    async report(target, { entries, notices, health }) {
      if (health) await saveHealth(context.config, target, health);
      await publishNotices(context, notices);
      return logs.bySeq(
        entries,
        (entry) => entry.seq,
        (db, some) => saveEntries(db, target, some),
      );
    },
    async findUnsent(target, unsent, limit) {
      const seqs = await inTurn((db) => findUnsent(db, target, unsent, limit));
      return seqs.sort((a, b) => a - b).slice(0, limit);
    },
    async countUnsent(target, unsent) {
      return (await inTurn((db) => countUnsent(db, target, unsent))).reduce((sum, { count }) => sum + count, 0);
    },
    async cancelHeld(target) {
      return (await inTurn((db) => cancelHeld(db, target, context.clock.now(), CANCEL_STEP))).length > 0;
    },
  };
}

/** Connects an endpoint object's engine to the rest of the system. */
export function createWorld(context: Context): World {
  const { clock, random, log, vault, settings, env } = context;
  return {
    clock,
    random,
    log,
    vault,
    settings,
    send: httpSender(context.fetch, clock),
    upstream: createUpstream(context),
    openBlob: async (key) => (await env.BODIES.get(key))?.body ?? null,
    // An invocation may write 250 analytics points, and 256 KB of log.
    attemptsPerRun: env.ANALYTICS ? 200 : 700,
    observe(target, parcel, { number, trigger, statusCode, error, durationMs }) {
      const endpointId = endpointIdOf(target);
      const outcome = { status_code: statusCode, error, duration_ms: durationMs };
      log("attempt", { message_id: messageId(parcel), endpoint_id: endpointId, number, trigger, ...outcome });
      try {
        env.ANALYTICS?.writeDataPoint({
          indexes: [endpointId ?? "callback"],
          blobs: [parcel.origin, parcel.type, trigger, error === null ? "succeeded" : "failed"],
          doubles: [durationMs, statusCode ?? 0, number, parcel.size],
        });
      } catch (fault) {
        context.fault("analytics", fault);
      }
    },
  };
}
