import { SECOND } from "../core/clock.ts";
import { KIB } from "../core/limits.ts";
import type { Body, Pool } from "./upload-pool.ts";

/** In every `STALL_MS`, an upload that is arriving promptly gains this much, and this share of what it has. */
const PROMPT_BYTES = 128 * KIB;
const PROMPT_SHARE = 1 / 16;
const STALL_MS = SECOND;
/** For a sender that has just stalled. */
const SHORT_STALL_MS = SECOND / 4;
/** For a sender that holds less than the one that wants its room. */
const LONG_STALL_MS = 5 * SECOND;
/** A small body that takes this long is slow, however steadily it comes. */
const SMALL_BODY_MS = 2 * SECOND;
/** After this many stalls, a sender's queued uploads give way even to its own later large ones. */
const HABITUAL_STALLS = 3;

/** One request's body, from its first byte until the request is answered. */
export class Upload implements Body {
  bytesHeld = 0;
  state: "arriving" | "waiting" | "complete" | "ended" = "arriving";
  /** When it entered its state. */
  since: number;
  /** When it last gained enough to count as prompt. */
  promptAt: number;
  /** While it waits: for how many bytes, and how to tell it to look again. */
  wanted = 0;
  wake = () => {};
  // Another request resolves this, which workerd follows only for `withResolvers`: see `group-commit.ts`.
  readonly cutOff = Promise.withResolvers<void>();
  private gained = 0;
  private heardAt: number;

  constructor(
    readonly pool: Pool,
    readonly sender: string,
    readonly most: number,
    readonly isDeclared: boolean,
    readonly openedAt: number,
  ) {
    this.since = this.promptAt = this.heardAt = openedAt;
  }

  enter(state: Upload["state"], now: number): void {
    this.state = state;
    this.since = this.promptAt = this.heardAt = now;
  }

  noteArrival(bytes: number, now: number): void {
    this.heardAt = now;
    this.gained += bytes;
    if (this.gained < Math.max(PROMPT_BYTES, this.bytesHeld * PROMPT_SHARE)) return;
    this.gained = 0;
    this.promptAt = now;
  }

  hasStalled(now: number, stalls: number): boolean {
    if (this.state !== "arriving") return false;
    return now - this.promptAt >= STALL_MS || (stalls > 0 && now - this.heardAt >= SHORT_STALL_MS);
  }

  /** Whether this unfinished upload is to be cut off for one that has no room. `stallsOf` counts a sender's recent ones. */
  givesWayTo(other: Upload, now: number, stallsOf: (sender: string) => number): boolean {
    const { pool, sender } = this;
    const stalls = stallsOf(sender);
    if (sender !== other.sender) {
      if (stalls > 0 && stallsOf(other.sender) === 0)
        return this.state === "waiting" || now - this.promptAt >= SHORT_STALL_MS;
      if (pool.heldBy(sender) < pool.heldBy(other.sender)) {
        return this.state === "arriving" && now - this.promptAt >= LONG_STALL_MS;
      }
    }
    if (this.state === "waiting") {
      const isSuspect = stalls >= (pool.isSmall(other) ? 1 : HABITUAL_STALLS);
      return isSuspect && other.openedAt - this.openedAt >= SHORT_STALL_MS;
    }
    return this.hasStalled(now, stalls) || (pool.isSmall(this) && now - this.since >= SMALL_BODY_MS);
  }
}
