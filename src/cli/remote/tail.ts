import { setTimeout } from "node:timers/promises";
import { ApiError, type Attempt, type Delivery, type Hookline, isTransient, type Message } from "../../client/index.ts";
import { colored, note, plain, print, printJson, timeOfDay, whenOutputCloses } from "../terminal.ts";
import { connect, type RemoteOptions } from "./connect.ts";
import { attemptsOf, type Filters, filtersOf } from "./messages.ts";
import { collect, LARGEST_PAGE } from "./show.ts";

const POLL_MS = 1000;
/** A message can reach the log after a newer one, so each poll looks back this far. */
const OVERLAP_MS = 5000;
/** Following a message costs two calls a time, so under heavy traffic only the newest are followed. */
const MOST_FOLLOWED = 500;
const CHECKS_PER_POLL = 20;
const LONGEST_REST_MS = 30_000;

/** Polls the log for new messages, and follows each until none of its deliveries is pending. */
class Tail {
  private readonly seen = new Map<string, number>();
  private readonly followed = new Map<string, { printed: Set<string>; checkAt: number }>();
  private newest = 0;
  private warned = false;

  constructor(
    private readonly messages: Hookline["messages"],
    private readonly options: RemoteOptions & Filters,
  ) {}

  /** Takes the starting point from the log, as this machine's clock may be wrong. */
  async skipHistory() {
    const [latest] = (await this.messages.list({ ...filtersOf(this.options), limit: 1 }).page()).data;
    this.newest = latest ? Date.parse(latest.created_at) : 0;
    for (const message of await this.unseen()) this.seen.set(message.id, Date.parse(message.created_at));
  }

  async poll() {
    for (const message of await this.unseen()) this.take(message);
    for (const [id, time] of this.seen) if (time < this.newest - 2 * OVERLAP_MS) this.seen.delete(id);
    const due = [...this.followed].filter(([, { checkAt }]) => checkAt <= Date.now());
    due.sort(([, a], [, b]) => a.checkAt - b.checkAt);
    for (const [id, { printed }] of due.slice(0, CHECKS_PER_POLL)) {
      await this.check(id, printed).catch((error) => {
        if (!(error instanceof ApiError && error.status === 404)) throw error;
        this.followed.delete(id);
      });
    }
  }

  private async unseen() {
    const asked = this.options.since;
    const from = this.newest - OVERLAP_MS;
    const since = this.newest === 0 || (asked && Date.parse(asked) > from) ? asked : new Date(from).toISOString();
    const found = await collect(this.messages.list({ ...filtersOf(this.options), since, limit: LARGEST_PAGE }));
    return found.filter(({ id }) => !this.seen.has(id)).reverse();
  }

  private take(message: Message) {
    const { id, created_at, origin, type } = message;
    this.seen.set(id, Date.parse(created_at));
    this.newest = Math.max(this.newest, Date.parse(created_at));
    if (this.options.json) printJson({ kind: "message", ...message });
    else print(`${timeOfDay(created_at)}  ${plain(`${id}  ${origin}  ${type}`)}`);

    this.followed.set(id, { printed: new Set(), checkAt: Date.now() });
    if (this.followed.size <= MOST_FOLLOWED) return;
    this.followed.delete(this.followed.keys().next().value as string);
    if (!this.warned) note("Traffic is heavy, so some attempts are left out. Narrow it with --project or --type.");
    this.warned = true;
  }

  private async check(id: string, printed: Set<string>) {
    const { routed, deliveries } = await this.messages.get(id);
    const attempts = await attemptsOf(this.messages, id);
    for (const attempt of attempts.reverse()) {
      if (!printed.has(attempt.id)) this.printAttempt(id, attempt);
      printed.add(attempt.id);
    }
    for (const delivery of deliveries) {
      const { endpoint_id, status, attempt_count, reason } = delivery;
      const state = JSON.stringify([endpoint_id, status, attempt_count, reason]);
      if (!reason || printed.has(state)) continue;
      this.printNotSent(delivery);
      printed.add(state);
    }
    const pending = deliveries.filter(({ status }) => status === "pending");
    if (routed && pending.length === 0) return void this.followed.delete(id);
    const times = routed ? pending.map(({ next_attempt_at }) => Date.parse(next_attempt_at ?? "") || 0) : [0];
    const checkAt = Math.max(Date.now(), Math.min(...times, Date.now() + LONGEST_REST_MS));
    this.followed.set(id, { printed, checkAt });
  }

  private printNotSent(delivery: Delivery) {
    if (this.options.json) return printJson({ kind: "not_sent", ...delivery });
    const { message_id, endpoint_id, status, reason } = delivery;
    const what = `${message_id}  not sent${endpoint_id ? ` to ${endpoint_id}` : ""}, ${status}`;
    print(`${timeOfDay(Date.now())}  ${plain(what)}  ${colored("red", plain(reason))}`);
  }

  private printAttempt(id: string, attempt: Attempt) {
    if (this.options.json) return printJson({ kind: "attempt", message_id: id, ...attempt });
    const { started_at, number, url, error, status_code, duration_ms } = attempt;
    const result = colored(error ? "red" : "green", plain(error ?? status_code));
    print(`${timeOfDay(started_at)}  ${plain(`${id}  attempt ${number} to ${url}  ${duration_ms} ms`)}  ${result}`);
  }
}

export async function tail(options: RemoteOptions & Filters) {
  const hookline = connect(options);
  whenOutputCloses(() => process.exit());
  const log = new Tail(hookline.messages, options);
  await (options.since ? log.poll() : log.skipHistory());
  note(`Following ${hookline.url}. Ctrl-C stops.`);
  for (let wasDown = false; ; ) {
    await setTimeout(POLL_MS);
    try {
      await log.poll();
      if (wasDown) note("Connected again.");
      wasDown = false;
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (!wasDown) note(`${error.message} Still trying.`);
      wasDown = true;
    }
  }
}
