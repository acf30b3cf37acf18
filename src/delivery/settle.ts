import { afterAttempt } from "../core/delivery.ts";
import { afterFailure, afterSuccess, type HealthEvent } from "../core/health.ts";
import { type Random, sortable } from "../core/ids.ts";
import { isOwnEventType, type OwnEventType } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import type { TargetConfig } from "../core/target.ts";
import type { Outcome } from "./attempt.ts";
import type { Job } from "./job.ts";
import type { Ledger } from "./ledger.ts";
import { nextConcurrency } from "./pace.ts";

export interface Finished {
  job: Job;
  /** The configuration that the attempt was made with. */
  config: TargetConfig;
  outcome: Outcome;
}

function updateHealth(ledger: Ledger, job: Job, config: TargetConfig, outcome: Outcome): HealthEvent | undefined {
  const { health: before } = ledger.state;
  const { error, statusCode } = outcome.attempt;
  const counts =
    config.policy.streak_counts === "attempts" ||
    before.failingSince === null ||
    job.progress.streakOf !== before.failingSince;
  const { health, event } =
    error === null
      ? afterSuccess(before)
      : afterFailure(before, config.policy, { now: outcome.endedAt, counts, gone: statusCode === 410 });
  ledger.setHealth(health);
  job.progress.streakOf = health.failingSince;
  return event;
}

/** Applies an attempt's outcome to its delivery, the streak and the pace. Called inside a change of the ledger. */
export function settle(ledger: Ledger, random: Random, { job, config: used, outcome }: Finished): void {
  const { attempt, endedAt, retryAfterMs } = outcome;
  const { parcel } = job;
  const config = ledger.config ?? used;
  const succeeded = attempt.error === null;
  const isTest = parcel.origin === "test";
  // An answer from before the owner changed the URL, or switched the endpoint on, says nothing about it now.
  const current = ledger.config !== null && config.url === used.url && config.activation === used.activation;
  const hasHealth = config.kind === "endpoint" && !isTest;

  const event = hasHealth && current ? updateHealth(ledger, job, config, outcome) : undefined;
  const concurrency = nextConcurrency(ledger.state.concurrency, attempt.statusCode, succeeded);
  if (concurrency !== ledger.state.concurrency && !isTest) ledger.set({ concurrency });

  const before = job.progress.status;
  const result = {
    succeeded,
    byHand: attempt.trigger === "manual" || attempt.trigger === "test",
    gone: attempt.statusCode === 410 && current ? (hasHealth ? ("held" as const) : ("exhausted" as const)) : null,
    retryAfterMs,
  };
  ledger.record(job, afterAttempt(job.progress, result, config.policy, endedAt, random.fraction()), attempt);

  const notify = (type: OwnEventType, serial: string) =>
    ledger.notify({
      id: `${ledger.target}/${serial}`,
      type,
      at: endedAt,
      accountId: config.accountId,
      projectId: config.projectId,
      target: ledger.target,
      url: attempt.url,
      health: ledger.state.health,
      messageId: messageId(parcel),
      attemptCount: attempt.number,
      lastError: attempt.error,
      echo: parcel.origin === "account" && isOwnEventType(parcel.type),
    });
  if (event) notify(event, sortable(ledger.state.healthVersion));
  if (before === "pending" && job.progress.status === "exhausted" && !isTest && config.kind !== "listener") {
    notify("delivery.exhausted", `${parcel.seq}/${job.progress.version}`);
  }
}
