import { injected } from "./faults.ts";
import type { Runtime } from "./runtime.ts";

/** 128,000 bytes, less the metadata. */
const MOST_MESSAGE_BYTES = 127_900;
const MOST_BATCH_BYTES = 256_000;
const MOST_IN_BATCH = 100;
const MOST_RETRIES = 5;

interface Queued {
  json: string;
  attempts: number;
}

/** A Queue, with as many consumers at once as there are batches. */
export class FakeQueue {
  /** Messages that are neither acknowledged nor lost. */
  size = 0;
  /** These last for a whole run, even after the other faults stop. */
  condition: "working" | "refuses everything" | "delivers nothing" | "is far behind" = "working";
  private ready: Queued[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly consume: (batch: unknown) => Promise<unknown>,
  ) {}

  send(body: unknown) {
    return this.sendBatch([{ body }]);
  }

  sendBatch(messages: { body: unknown }[]) {
    const { runtime } = this;
    const texts = messages.map(({ body }) => JSON.stringify(body));
    const sizes = texts.map((text) => Buffer.byteLength(text));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    if (Math.max(...sizes) > MOST_MESSAGE_BYTES || total > MOST_BATCH_BYTES || sizes.length > MOST_IN_BATCH) {
      runtime.violate("limits", `${sizes.length} queue messages of ${total} bytes`);
    }
    return runtime.call<void>("other", (answer) =>
      runtime.timeline.after(runtime.dice.between(1, 60), () => {
        if (this.condition !== "working") runtime.count(`queue ${this.condition}`);
        if (this.condition === "refuses everything") return answer.reject(injected("Queue send failed"));
        const failed = runtime.strikes("queue send fails");
        if (!failed || runtime.dice.chance(0.5)) for (const json of texts) this.add(json);
        if (failed) answer.reject(injected("Queue send failed"));
        else answer.resolve();
      }),
    );
  }

  private add(json: string) {
    const { runtime } = this;
    if (this.condition === "delivers nothing" || runtime.strikes("queue message vanishes")) return;
    const delay = runtime.strikes("queue message is overtaken") ? runtime.dice.upTo(90_000) : 0;
    this.offer({ json, attempts: 1 }, delay + (this.condition === "is far behind" ? 120_000 : 0));
    if (runtime.strikes("queue message repeats")) this.offer({ json, attempts: 1 }, runtime.dice.upTo(90_000));
  }

  private offer(message: Queued, delay: number) {
    const { timeline, dice } = this.runtime;
    this.size++;
    timeline.after(delay, () => {
      if (this.ready.push(message) === 1) timeline.after(dice.between(1, 40), () => this.dispatch());
    });
  }

  private dispatch() {
    while (this.ready.length > 0) void this.deliver(this.ready.splice(0, MOST_IN_BATCH));
  }

  private async deliver(batch: Queued[]) {
    const retries = new Map<Queued, number>();
    const messages = batch.map((message) => ({
      body: JSON.parse(message.json),
      attempts: message.attempts,
      ack() {},
      retry: ({ delaySeconds = 0 } = {}) => retries.set(message, delaySeconds * 1000),
    }));
    await this.consume({ messages }).catch(() => {
      for (const message of batch) retries.set(message, 1000);
    });
    this.size -= batch.length;
    for (const [{ json, attempts }, delay] of retries) {
      if (attempts <= MOST_RETRIES) this.offer({ json, attempts: attempts + 1 }, delay);
    }
  }
}
