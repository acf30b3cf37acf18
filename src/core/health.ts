import { SECOND } from "./clock.ts";
import type { Policy } from "./policy.ts";

/** An endpoint's failure streak and what has been done about it. */
export interface Health {
  streak: number;
  failingSince: number | null;
  countWarnings: number;
  timeWarnings: number;
  warnedAt: number | null;
  disabled: { reason: "gone" | "failing"; at: number } | null;
  /** Its owner has heard that it is failing, and so should hear when it recovers. */
  alerted: boolean;
}

export const HEALTHY: Health = {
  streak: 0,
  failingSince: null,
  countWarnings: 0,
  timeWarnings: 0,
  warnedAt: null,
  disabled: null,
  alerted: false,
};

export type HealthEvent = "endpoint.failing" | "endpoint.disabled" | "endpoint.recovered";

export interface HealthStep {
  health: Health;
  event?: HealthEvent;
}

/** A resend that succeeds does not switch a disabled endpoint on: its owner does that. */
export function afterSuccess(health: Health): HealthStep {
  if (health.streak === 0 && !health.alerted) return { health };
  if (health.disabled) return { health: { ...HEALTHY, disabled: health.disabled, alerted: true } };
  return { health: HEALTHY, event: health.alerted ? "endpoint.recovered" : undefined };
}

export interface Failure {
  now: number;
  /** False when the policy counts deliveries and this one is already in the streak. */
  counts: boolean;
  gone: boolean;
}

const reached = (value: number, threshold: number | null | undefined) => threshold != null && value >= threshold;

const warn = (health: Health, kind: "countWarnings" | "timeWarnings", now: number): HealthStep => ({
  health: { ...health, [kind]: health[kind] + 1, warnedAt: now, alerted: true },
  event: "endpoint.failing",
});

/** When the next warning by time is due. One that was overdue at the last warning waits for a failure instead. */
export function nextWarningAt({ failingSince, timeWarnings, warnedAt, disabled }: Health, policy: Policy): number {
  const at = (failingSince ?? Infinity) + (policy.warn_after_seconds[timeWarnings] ?? Infinity) * SECOND;
  return disabled || at <= (warnedAt ?? 0) ? Infinity : at;
}

export const afterWarningTime = (health: Health, now: number): HealthStep => warn(health, "timeWarnings", now);

/** Takes at most one step for each failure, so every warning that is due comes before the disabling. */
export function afterFailure(before: Health, policy: Policy, { now, counts, gone }: Failure): HealthStep {
  const failingSince = before.failingSince ?? now;
  const health = { ...before, failingSince, streak: before.streak + (counts ? 1 : 0) };
  if (health.disabled) return { health };

  const disable = (reason: "gone" | "failing"): HealthStep => ({
    health: { ...health, disabled: { reason, at: now }, alerted: true },
    event: "endpoint.disabled",
  });
  if (gone) return disable("gone");

  const seconds = (now - failingSince) / SECOND;
  const { disable_after_failures: maxFailures, disable_after_seconds: maxSeconds } = policy;
  if (reached(health.streak, policy.warn_after_failures[health.countWarnings])) {
    return warn(health, "countWarnings", now);
  }
  if (reached(seconds, policy.warn_after_seconds[health.timeWarnings])) {
    return warn(health, "timeWarnings", now);
  }
  const graceOver = now >= (health.warnedAt ?? failingSince) + policy.grace_seconds * SECOND;
  const pastThreshold = reached(health.streak, maxFailures) || reached(seconds, maxSeconds);
  return pastThreshold && graceOver ? disable("failing") : { health };
}
