import { type Attempt, afterAttempt, afterFault, cancel } from "../core/delivery.ts";
import { afterFailure, afterSuccess } from "../core/health.ts";
import { type Random, sortable } from "../core/ids.ts";
import { isOwnEventType, type OwnEventType } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import { KINDS, type TargetConfig } from "../core/target.ts";
import type { Answer } from "../destinations/destination.ts";
import type { Delivery } from "./delivery.ts";
import { nextConcurrency } from "./pace.ts";
import type { Transaction } from "./transaction.ts";

type Attempted = Pick<Answer, "kind" | "retryAfterMs"> & { attempt: Attempt };

/** What became of a leased delivery. Only an attempt uses up a retry or touches the failure streak. */
export type Result = Attempted | { kind: "withdrawn" } | { kind: "fault" } | { kind: "body missing" };

interface Target {
  id: string;
  /** Null once it is deleted. */
  config: TargetConfig | null;
  random: Random;
}

/** Applies a result to its delivery, the streak and the pace. `used` is the configuration that it was sent with. */
export function applyResult(tx: Transaction, target: Target, delivery: Delivery, used: TargetConfig, result: Result) {
  const { message } = delivery;
  let { progress } = delivery;
  if (!("attempt" in result)) {
    tx.update(delivery, result.kind === "fault" ? afterFault(progress, tx.now) : cancel(progress));
    return;
  }
  const { kind, attempt, retryAfterMs } = result;
  const config = target.config ?? used;
  const { policy } = config;
  const now = attempt.startedAt + attempt.durationMs;
  const isTest = message.origin === "test";
  const hasHealth = KINDS[config.kind].hasHealth && !isTest;
  // An answer from before the owner changed the URL, or switched the endpoint on, says nothing about it now.
  const isCurrent = target.config !== null && config.url === used.url && config.activation === used.activation;

  const notify = (type: OwnEventType, serial: string) =>
    tx.notices.push({
      id: `${target.id}/${serial}`,
      type,
      at: now,
      accountId: config.accountId,
      projectId: config.projectId,
      target: target.id,
      url: attempt.url,
      health: tx.state.health,
      messageId: messageId(message),
      attemptCount: attempt.number,
      lastError: attempt.error,
      echo: message.origin === "account" && isOwnEventType(message.type),
    });

  if (hasHealth && isCurrent) {
    const before = tx.state.health;
    const isInStreak = before.failingSince !== null && progress.streakOf === before.failingSince;
    const failure = { now, counts: policy.streak_counts === "attempts" || !isInStreak, gone: kind === "gone" };
    const { health, event } = kind === "ok" ? afterSuccess(before) : afterFailure(before, policy, failure);
    tx.setHealth(health);
    progress = { ...progress, streakOf: health.failingSince };
    if (event) notify(event, sortable(tx.state.healthVersion));
  }
  const concurrency = nextConcurrency(tx.state.concurrency, kind);
  if (concurrency !== tx.state.concurrency && !isTest) tx.set({ concurrency });

  const verdict = {
    succeeded: kind === "ok",
    isResend: attempt.trigger === "manual" || attempt.trigger === "test",
    gone: kind === "gone" && isCurrent ? (hasHealth ? ("held" as const) : ("exhausted" as const)) : null,
    retryAfterMs,
  };
  const next = afterAttempt(progress, verdict, policy, now, target.random.fraction());
  tx.update(delivery, next, attempt);
  if (progress.status === "pending" && next.status === "exhausted" && !isTest && KINDS[config.kind].isCounted) {
    notify("delivery.exhausted", `${message.seq}/${progress.version + 1}`);
  }
}
