import { KIB, MIB } from "../core/limits.ts";

interface PoolSize {
  /** How many bytes of request bodies the isolate holds at once. */
  all: number;
  smallBody: number;
  /** Closed to bodies that may grow past `smallBody`. */
  keptForSmall: number;
  /** Closed to a sender whose other bodies already take more than `smallBody`. */
  keptForOthers: number;
  /** How much a sender's other bodies may take while one more grows. */
  oneSender: number;
  /** Besides `all`, for the start of bodies of unknown length, most of which are small. One sender gets half. */
  spare: number;
}

/**
 * An inbound body is held once, until it is in R2. A JSON one is also held as text and as rows for D1, and a test send
 * holds it for as long as the receiver likes, so one sender's tests must leave room for another's largest batch.
 */
export const POOL_SIZES = {
  inbound: {
    all: 36 * MIB,
    smallBody: MIB,
    keptForSmall: 3 * MIB,
    keptForOthers: 5 * MIB,
    oneSender: Number.POSITIVE_INFINITY,
    spare: 4 * MIB,
  },
  json: {
    all: 9 * MIB,
    smallBody: 256 * KIB,
    keptForSmall: 768 * KIB,
    keptForOthers: 2 * MIB,
    oneSender: 2.75 * MIB,
    spare: MIB,
  },
} satisfies Record<string, PoolSize>;
export type PoolName = keyof typeof POOL_SIZES;

export interface Body {
  readonly sender: string;
  /** The most that it can come to take. */
  readonly most: number;
  /** Whether `most` is its own length, and not the route's limit. */
  readonly isDeclared: boolean;
  bytesHeld: number;
}

/** Bytes by body, by sender and in all. */
class Tally {
  total = 0;
  readonly byBody = new Map<Body, number>();
  private readonly bySender = new Map<string, number>();

  of = (body: Body): number => this.byBody.get(body) ?? 0;
  ofSender = (sender: string): number => this.bySender.get(sender) ?? 0;

  add(body: Body, bytes: number): void {
    this.total += bytes;
    this.byBody.set(body, this.of(body) + bytes);
    this.bySender.set(body.sender, this.ofSender(body.sender) + bytes);
  }

  remove(body: Body): void {
    this.add(body, -this.of(body));
    this.byBody.delete(body);
    if (this.ofSender(body.sender) === 0) this.bySender.delete(body.sender);
  }
}

/** Counts the bytes that bodies hold, and says which of them may grow. Nothing is reserved for bytes yet to come. */
export class Pool {
  private readonly main = new Tally();
  private readonly spare = new Tally();
  private largest: Body | undefined;

  constructor(private readonly size: PoolSize) {}

  heldBy = (sender: string): number => this.main.ofSender(sender) + this.spare.ofSender(sender);

  /** One of unknown length is small until it shows otherwise. */
  isSmall = (body: Body): boolean => (body.isDeclared ? body.most : body.bytesHeld) <= this.size.smallBody;

  /** Gives the body `more` bytes, if it may have them now. */
  grow(body: Body, more: number): boolean {
    if (this.fitsSpare(body, more)) this.spare.add(body, more);
    else if (this.fitsMain(body)) this.main.add(body, more);
    else return false;
    body.bytesHeld += more;
    this.noteSize(body);
    return true;
  }

  free(body: Body): void {
    this.main.remove(body);
    this.spare.remove(body);
    if (body !== this.largest) return;
    this.largest = undefined;
    for (const other of this.main.byBody.keys()) this.noteSize(other);
  }

  private noteSize(body: Body): void {
    if (this.main.of(body) > (this.largest ? this.main.of(this.largest) : 0)) this.largest = body;
  }

  private fitsSpare(body: Body, more: number): boolean {
    if (body.isDeclared || !this.isSmall(body)) return false;
    const { spare } = this.size;
    return this.spare.total + more <= spare && this.spare.ofSender(body.sender) + more <= spare / 2;
  }

  /**
   * A body grows only while all of it would fit beside the others as they are now. So the last one to have grown can
   * always finish, then the one before it, and half-read bodies never wait for one another in a circle.
   */
  private fitsMain(body: Body): boolean {
    const { all, smallBody, keptForSmall, keptForOthers, oneSender } = this.size;
    const others = this.main.total - this.main.of(body);
    if (body === this.largest) return others + body.most <= all;
    const siblings = this.main.ofSender(body.sender) - this.main.of(body);
    const closedToBody = body.most > smallBody ? keptForSmall : 0;
    const closedToSender = siblings > smallBody ? keptForOthers : 0;
    return siblings <= oneSender - closedToBody && others + body.most <= all - closedToBody - closedToSender;
  }
}
