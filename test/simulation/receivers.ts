import { injected } from "./cloud/faults.ts";
import type { Instance } from "./cloud/object-host.ts";
import type { Runtime } from "./cloud/runtime.ts";

/** No policy in the simulation waits longer. */
export const TIMEOUT_SECONDS = 10;

export interface Reaction {
  /** Null to drop the connection. */
  status: number | null;
  ms: number;
  retryAfter?: number;
  body?: string;
}

/** A request, as its receiver saw it. */
export interface Seen extends Reaction {
  sender: Instance;
  id: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  calledAt: number;
  arrivedAt: number;
  endedAt: number;
}

/** A receiver that flaps leads down the most paths, so it is listed most. */
export const MOODS = [
  "healthy",
  "steady",
  "slow",
  "flapping",
  "flapping",
  "flapping",
  "down",
  "hanging",
  "throttling",
  "gone",
] as const;
export type Mood = (typeof MOODS)[number];

/** Stands in for the Internet: nothing leaves the process. */
export class Receivers {
  readonly seen: Seen[] = [];
  /** By host; healthy unless listed. */
  readonly moods = new Map<string, Mood | Reaction | (() => Reaction)>();

  /** Hosts that are served by code instead. */
  readonly servers = new Map<string, (request: Request) => Promise<Response>>();

  constructor(private readonly runtime: Runtime) {}

  private react(mood: Mood | Reaction | (() => Reaction)): Reaction {
    if (typeof mood === "function") return mood();
    if (typeof mood === "object") return mood;
    const { dice } = this.runtime;
    const ms = dice.upTo(300);
    if (mood === "steady") return { status: dice.chance(0.05) ? 500 : 200, ms: 600 };
    if (mood === "slow") return { status: 200, ms: dice.between(500, 9000) };
    if (mood === "flapping") return this.react(dice.pick(["healthy", "healthy", "slow", "down", "hanging"]));
    if (mood === "down") return { status: dice.pick([null, 302, 400, 500, 502, 530]), ms };
    if (mood === "hanging") return { status: null, ms: Infinity };
    if (mood === "throttling") return { status: dice.pick([429, 429, 503]), ms, retryAfter: dice.upTo(90) };
    return { status: mood === "gone" ? 410 : 204, ms };
  }

  fetch = (url: string, init: RequestInit) => {
    const { runtime } = this;
    const sender = runtime.actor as Instance;
    const calledAt = runtime.now;
    if (runtime.strikes("fetch is refused by the platform", sender.name)) {
      return Promise.reject(injected("Too many subrequests."));
    }
    return runtime.call<Response>("other", async (answer) => {
      const body = await new Response(init.body).text().catch(() => null);
      if (body === null) return answer.reject(new Error("Network connection lost."));
      const server = this.servers.get(new URL(url).host);
      if (server)
        return server(new Request(url, { method: "POST", headers: init.headers, body })).then(answer.resolve, () =>
          answer.reject(new Error("Network connection lost.")),
        );
      const reaction = this.react(this.moods.get(new URL(url).host) ?? "healthy");
      const { status, retryAfter } = reaction;
      const headers = init.headers as Record<string, string>;
      const arrivedAt = runtime.now + runtime.dice.between(1, 40);
      const endedAt = Math.min(arrivedAt + reaction.ms, calledAt + TIMEOUT_SECONDS * 1000);
      const seen = {
        ...reaction,
        sender,
        id: headers["webhook-id"],
        url,
        headers,
        calledAt,
        arrivedAt,
        endedAt,
        body,
      };
      runtime.trace(() => `${sender.name} POST ${url} ${seen.id}: ${status} at ${runtime.stamp(endedAt)}`);
      this.seen.push(seen);
      init.signal?.addEventListener("abort", () => answer.reject(new Error("The operation was aborted.")));
      if (reaction.ms < Infinity) {
        runtime.timeline.after(endedAt - runtime.now, () => {
          if (status === null) return answer.reject(new Error("Network connection lost."));
          const headers = retryAfter ? { "retry-after": String(retryAfter) } : undefined;
          answer.resolve(new Response(reaction.body, { status, headers }));
        });
      }
    });
  };
}
