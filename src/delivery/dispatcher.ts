import { SECOND, TIMED_OUT, within } from "../core/clock.ts";
import type { Attempt } from "../core/delivery.ts";
import { endpointIdOf, type OutgoingMessage } from "../core/message.ts";
import { messageId } from "../core/message-id.ts";
import type { TargetConfig } from "../core/target.ts";
import { utf8 } from "../core/utf8.ts";
import type { Needs } from "../dependencies.ts";
import { makeAttempt, type Outcome } from "../destinations/attempt.ts";
import { ANSWER_BODY_MS, type OpenTarget } from "../destinations/destination.ts";
import { type Delivery, triggerOf } from "./delivery.ts";
import type { Lease } from "./leases.ts";
import { RATE_WINDOW_MS, RateWindow } from "./pace.ts";
import type { DeliveryQueue } from "./queue.ts";

/** A lease runs this much longer than one send can take, so that the sends of the next moments can share it. */
const LEASE_SLACK_MS = 2 * SECOND;
/** For a slot to come free and for the attempt itself, each with the longest timeout. */
const LONGEST_WAIT_MS = 70 * SECOND;
const LEASE_SIZES = { least: 8, most: 128 };

/** Keeps the object's slots filled: it leases due deliveries, sends them to the destination, and settles them. */
export class Dispatcher {
  /** Attempts started by this instance. */
  started = 0;
  readonly #inFlight = new Set<Delivery>();
  /** The newest lease, and those of its deliveries that have not been started. */
  #held: { lease: Lease; size: number; unstarted: Delivery[] } | undefined;
  #leaseSize = LEASE_SIZES.least;
  #open: OpenTarget | undefined;
  readonly #rate: RateWindow;
  readonly #awaited = new Map<number, (attempt: Attempt | null) => void>();

  constructor(
    private readonly deps: Needs<"clock" | "random" | "vault" | "settings" | "log" | "logger" | "fault" | "analytics">,
    private readonly queue: DeliveryQueue,
    private readonly openTarget: (config: TargetConfig) => OpenTarget,
  ) {
    this.#rate = new RateWindow(Math.min(deps.clock.now() + RATE_WINDOW_MS, queue.state.lease.until));
  }

  get isBusy(): boolean {
    return this.#inFlight.size > 0;
  }

  /** The delivery's next attempt, or null if none can be made now. */
  async nextAttempt(seq: number, wake: () => void): Promise<Attempt | null> {
    const attempt = new Promise<Attempt | null>((resolve) => this.#awaited.set(seq, resolve));
    wake();
    const made = await within(this.deps.clock, LONGEST_WAIT_MS, attempt);
    this.#awaited.delete(seq);
    return made === TIMED_OUT ? null : made;
  }

  /** Starts what it can. Gives the time to call it again, if no send ends first and calls `wake`. */
  advance(now: number, wake: () => void): number {
    const { queue } = this;
    if (now >= queue.storeAt) queue.storeOutcomes();
    if (this.#held && queue.supersededAt(this.#held.lease) <= now) this.#giveBack();
    const maintainAt = queue.maintain();
    const sendAt = this.#fillSlots(now, wake);
    if (this.isBusy || queue.storeAt === Infinity) return Math.min(maintainAt, sendAt, queue.storeAt);
    // Storing an outcome can make more work due, such as a second resend.
    queue.storeOutcomes();
    return this.advance(now, wake);
  }

  #fillSlots(now: number, wake: () => void): number {
    const { queue } = this;
    const { config } = queue;
    if (config && this.#open?.config !== config) this.#open = this.openTarget(config);
    const open = this.#open;
    // Deliveries wait for a destination that is away, with their retries unspent.
    if (!config || !open?.destination.isReady()) {
      this.#giveBack();
      for (const resolve of this.#awaited.values()) resolve(null);
      return Infinity;
    }
    const endsBy = now + config.policy.timeout_seconds * SECOND + ANSWER_BODY_MS;
    while (this.#inFlight.size < queue.state.concurrency) {
      if (this.#held && endsBy > this.#held.lease.until) this.#giveBack();
      if (!this.#held?.unstarted.length && queue.nextDueAt > now) return queue.nextDueAt;
      const allowedAt = this.#rate.nextAt(config.rateLimit, now);
      if (allowedAt > now) return allowedAt;
      const held = this.#held?.unstarted.length ? this.#held : this.#takeLease(endsBy + LEASE_SLACK_MS);
      const [delivery] = held?.unstarted ?? [];
      if (!held || !delivery) return queue.nextDueAt;
      if (held.lease.priority === "recover" && !this.#hasRecoverSlot()) return queue.supersededAt(held.lease);
      held.unstarted.shift();
      if (queue.maySend(held.lease, delivery)) void this.#send(open, held.lease, delivery, now).then(wake);
      else queue.settle(held.lease.id, delivery.message.seq, { kind: "withdrawn" });
    }
    return Infinity;
  }

  /** A recover leaves one slot for new messages, in case its requests are slow. */
  #hasRecoverSlot(): boolean {
    const recovering = [...this.#inFlight].filter(({ progress }) => progress.replay).length;
    return recovering < Math.max(1, this.queue.state.concurrency - 1);
  }

  /** Leases grow while they are used up in time, so that a slow receiver's bodies are not held in memory. */
  #takeLease(until: number) {
    const taken = this.queue.lease(this.#leaseSize, until);
    const size = Math.max(LEASE_SIZES.least, 2 * (taken?.deliveries.length ?? this.#leaseSize / 2));
    this.#leaseSize = Math.min(LEASE_SIZES.most, size);
    this.#held = taken && { lease: taken.lease, size: taken.deliveries.length, unstarted: taken.deliveries };
    return this.#held;
  }

  #giveBack(): void {
    if (!this.#held) return;
    const { lease, size, unstarted } = this.#held;
    for (const { message } of unstarted) this.queue.settle(lease.id, message.seq, { kind: "withdrawn" });
    if (unstarted.length > 0) this.#leaseSize = Math.max(LEASE_SIZES.least, size - unstarted.length);
    this.#held = undefined;
  }

  async #send(open: OpenTarget, lease: Lease, delivery: Delivery, now: number): Promise<void> {
    const { deps, queue } = this;
    const { message, progress } = delivery;
    const report = (error: unknown) =>
      deps.fault("attempt", error, { target: open.id, message_id: messageId(message) });
    const answered = open.config.rateLimit === null ? null : this.#rate.take(now);
    this.started++;
    this.#inFlight.add(delivery);
    const outcome = await makeAttempt(deps, open, {
      message,
      number: progress.attemptCount + 1,
      trigger: triggerOf(delivery),
      openBody: async () => (message.blob === null ? this.#readQueued(message.seq) : deps.log.openBody(message)),
      isWanted: () => queue.maySend(lease, delivery),
    }).catch((error: unknown): Outcome => {
      report(error);
      return { kind: "not sent", reason: "fault" };
    });
    this.#inFlight.delete(delivery);
    answered?.(deps.clock.now());
    const attempt = "attempt" in outcome ? outcome.attempt : null;
    try {
      queue.settle(lease.id, message.seq, outcome);
      if (attempt) this.#observe(message, attempt);
    } catch (error) {
      report(error);
    }
    if (outcome.kind !== "withdrawn") this.#awaited.get(message.seq)?.(attempt);
  }

  /** The first byte goes ahead, so that the rest is not in memory until a connection has taken that. */
  async *#readQueued(seq: number): AsyncIterable<Uint8Array> {
    const read = () => utf8(this.queue.readBody(seq) ?? "");
    yield read().slice(0, 1);
    yield read().subarray(1);
  }

  #observe(message: OutgoingMessage, { number, trigger, statusCode, error, durationMs }: Attempt): void {
    const endpointId = endpointIdOf(this.queue.target);
    const fields = { number, trigger, status_code: statusCode, error, duration_ms: durationMs };
    this.deps.logger("attempt", { message_id: messageId(message), endpoint_id: endpointId, ...fields });
    this.deps.analytics?.writeDataPoint({
      indexes: [endpointId ?? "callback"],
      blobs: [message.origin, message.type, trigger, error === null ? "succeeded" : "failed"],
      doubles: [durationMs, statusCode ?? 0, number, message.size],
    });
  }
}
