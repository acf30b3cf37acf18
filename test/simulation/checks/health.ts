import { groupBy } from "../../../src/core/collections.ts";
import type { Row } from "../cloud/sqlite.ts";
import type { Endpoint } from "../customer.ts";
import type { Evidence } from "./evidence.ts";

/** The streak is the receiver's failures since its last success, and nothing else. */
function checkStreak({ cloud, byTarget, expect }: Evidence, { id, policy, streakWasCleared }: Endpoint) {
  const [row] = cloud.logs[0].sqlite.rows("select health ->> 'streak' as streak from endpoints where id = ?", [id]);
  const ends = (byTarget.get(id) ?? [])
    .filter(({ stored }) => stored.origin !== "test")
    .flatMap(({ attempts }) => attempts.map((each) => ({ at: each.startedAt + each.durationMs, failed: each.error })));
  const succeededAt = ends.reduce((latest, { at, failed }) => (failed ? latest : Math.max(latest, at)), 0);
  const failures = ends.filter(({ failed }) => failed);
  const most = streakWasCleared ? failures.length : failures.filter(({ at }) => at >= succeededAt).length;
  const isExact = policy.streak_counts === "attempts" && !streakWasCleared;
  const least = isExact ? failures.filter(({ at }) => at > succeededAt).length : 0;
  const streak = row.streak ?? 0;
  expect("the streak counts the receiver's failures", streak >= least && streak <= most, `${id} has ${streak}`);
}

/** `letters` and `events` are those about the endpoint, oldest first. */
function checkWarnings(
  { cloud, expect }: Evidence,
  { id, host, policy, deletion }: Endpoint,
  letters: Row[],
  events: Row[],
) {
  for (const [index, { type, at, health }] of letters.entries()) {
    if (type !== "endpoint.disabled" || health.disabled.reason !== "failing") continue;
    const warnings = letters
      .slice(0, index)
      .filter((each) => each.type === "endpoint.failing" && each.health.failingSince === health.failingSince);
    const graceOver = at >= (warnings.at(-1)?.at ?? health.failingSince) + policy.grace_seconds * 1000;
    const isDue = graceOver && health.streak >= (policy.disable_after_failures ?? Infinity);
    expect("warnings precede disabling", isDue && warnings.length === policy.warn_after_failures.length, id);
  }
  const raised = letters.filter(({ echo }) => !echo).map(({ type }) => type);
  const published = events.map(({ type }) => type).filter((type) => /failing|disabled/.test(type));
  expect("each notice is one event", String(raised) === String(published), `${id}: [${raised}], [${published}]`);

  const emails = cloud.mail.sent.filter(({ to }) => to.endsWith(`@${host}`));
  expect("each notice is emailed", deletion || emails.length >= letters.length, id);
}

export function checkHealth(evidence: Evidence) {
  const { cloud, customer, stored, expect } = evidence;
  const { sqlite } = cloud.logs[0];
  const notices = sqlite.rows("select letter from emails order by id").map(({ letter }) => JSON.parse(letter).notice);
  const letters = groupBy(notices, ({ target }) => target);
  const own = stored.filter(({ origin }) => origin === "account").map(({ body }) => JSON.parse(body ?? ""));
  const events = groupBy(own, ({ payload }) => payload.endpoint_id);
  for (const endpoint of customer.endpoints) {
    checkWarnings(evidence, endpoint, letters.get(endpoint.id) ?? [], events.get(endpoint.id) ?? []);
    if (!endpoint.deletion) checkStreak(evidence, endpoint);
  }

  const origins = new Map(stored.map(({ id, origin }) => [id, origin]));
  for (const { payload } of own) {
    expect("events never feed on themselves", origins.get(payload.message_id) !== "account", payload.message_id);
  }
}
