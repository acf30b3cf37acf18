import { findSubscribers, type Subscriber } from "../config/endpoints.queries.ts";
import { addFollowUps } from "../config/follow-ups.queries.ts";
import { chunks, groupBy, mapLimited } from "../core/collections.ts";
import { CONNECTIONS, MIB } from "../core/limits.ts";
import { toOutgoing } from "../core/message.ts";
import { matches } from "../core/subscription.ts";
import { PROTOCOL } from "../delivery/protocol.ts";
import type { Needs } from "../dependencies.ts";
import type { Message, Unrouted } from "../log/message-log.ts";

type Deps = Needs<"callObject" | "clock" | "db" | "fault" | "log">;

/** With bodies of up to 32 KiB, a step reads about 6 MB at worst. */
const STEP = 200;
/** Each hand-over under way holds a copy of its bodies, so large ones go to fewer objects at a time. */
const HANDOVER_BYTES = 8 * MIB;
/** Keeps a queue message under 64 KB, which is billed as one, even if every message has its own owner. */
const SEQS_PER_TASK = 800;
/** An invocation may make 10,000 calls of all kinds. Messages beyond this share wait for the next try. */
const MOST_HANDOVERS = 8000;
const RETRY_DELAY_SECONDS = 2;

/** A queue message. It names messages and carries no body, so it stays small and an erasure need not chase it. */
export interface RouteTask {
  protocol: number;
  seqs: number[];
  /** Their projects or accounts, so that endpoints can be read at the same time as the messages. */
  owners: string[];
}

function toTask(messages: Unrouted[]): RouteTask {
  const owners = [...new Set(messages.map(({ ownerId }) => ownerId))];
  return { protocol: PROTOCOL, seqs: messages.map(({ seq }) => seq), owners };
}

export async function enqueue(deps: Needs<"queue">, messages: Unrouted[]): Promise<void> {
  for (const some of chunks(messages, SEQS_PER_TASK)) await deps.queue.send(toTask(some));
}

/** The message's targets, each with the least version of its configuration that its object must have. */
function targetsOf(message: Message, subscribers: Subscriber[]): [string, number][] {
  if (message.direct) return [[message.direct.target, message.direct.version]];
  // An erasure goes to the targets that have the message, whatever they subscribe to by now.
  if (message.erased) return message.targets.map((id) => [id, 0]);
  return subscribers.filter((endpoint) => matches(endpoint, message)).map(({ id, version }) => [id, version]);
}

interface Plan {
  message: Message;
  targets: [string, number][];
}

/** How many more objects this invocation may call. */
interface Budget {
  handovers: number;
}

/** The first plans that the budget covers. An object is called once, however many of the messages it gets. */
function affordable(plans: Plan[], budget: Budget): Plan[] {
  const called = new Set<string>();
  for (const [index, { targets }] of plans.entries()) {
    if (budget.handovers <= 0) return plans.slice(0, index);
    budget.handovers += called.size;
    for (const [target] of targets) called.add(target);
    budget.handovers -= called.size;
  }
  return plans;
}

/** Gives the seqs that some object did not take. */
async function routeStep(deps: Deps, seqs: number[], owners: string[], budget: Budget) {
  const [messages, subscribers] = await Promise.all([deps.log.readUnrouted(seqs), findSubscribers(deps.db, owners)]);
  const ofProject = groupBy(subscribers, (endpoint) => endpoint.projectId);
  const all = messages.map((message) => ({
    message,
    targets: targetsOf(message, message.origin === "account" ? subscribers : (ofProject.get(message.ownerId) ?? [])),
  }));
  const plans = affordable(all, budget);

  // The log may show no unfinished delivery of an erased message, so a chore has the sweep watch its objects.
  const erasedAt = plans.flatMap(({ message, targets }) => (message.erased ? targets.map(([id]) => id) : []));
  if (erasedAt.length > 0) await addFollowUps(deps.db, [...new Set(erasedAt)], deps.clock.now());

  const failed = new Set(all.slice(plans.length).map(({ message }) => message.seq));
  const handovers = plans.flatMap(({ message, targets }) => {
    const sent = toOutgoing(message);
    return targets.map(([target, version]) => ({ target, version, sent }));
  });
  const handOver = async ([target, ofTarget]: [string, typeof handovers]) => {
    const version = Math.max(...ofTarget.map((each) => each.version));
    const outgoing = ofTarget.map((each) => each.sent);
    try {
      await deps.callObject(target, (object, call) => object.accept(call, version, outgoing));
    } catch (error) {
      deps.fault(`hand-over to ${target}`, error);
      for (const { seq } of outgoing) failed.add(seq);
    }
  };
  const bytes = plans.reduce((sum, { message }) => sum + (message.body?.length ?? 0), 1);
  const atOnce = Math.max(1, Math.min(CONNECTIONS, Math.floor(HANDOVER_BYTES / bytes)));
  await mapLimited(
    groupBy(handovers, (each) => each.target),
    handOver,
    atOnce,
  );

  const done = plans
    .filter(({ message }) => !failed.has(message.seq))
    .map(({ message, targets }) => ({ seq: message.seq, erased: message.erased, targets: targets.map(([id]) => id) }));
  await deps.log.markRouted(done);
  return [...failed];
}

/** Hands each message that is still unrouted to its targets' objects. Gives the seqs that need another try. */
async function route(deps: Deps, tasks: RouteTask[]): Promise<Set<number>> {
  const ownersOf = new Map(tasks.flatMap(({ seqs, owners }) => seqs.map((seq) => [seq, owners] as const)));
  const failed = new Set<number>();
  const budget = { handovers: MOST_HANDOVERS };
  for (const seqs of deps.log.partition(ownersOf.keys(), STEP)) {
    const owners = [...new Set([...new Set(seqs.map((seq) => ownersOf.get(seq) ?? []))].flat())];
    try {
      for (const seq of await routeStep(deps, seqs, owners, budget)) failed.add(seq);
    } catch (error) {
      deps.fault("route", error);
      for (const seq of seqs) failed.add(seq);
    }
  }
  return failed;
}

/** Routes without the Queue, for a request that needs it done before it goes on. */
export async function routeNow(deps: Deps, messages: Unrouted[]): Promise<void> {
  if ((await route(deps, [toTask(messages)])).size > 0) throw new Error("An endpoint's object did not answer.");
}

/** The Queue's consumer. A task that runs out of tries is no loss: its messages stay marked, and the sweep finds them. */
export async function consume(deps: Deps, batch: MessageBatch<RouteTask>): Promise<void> {
  // A task from newer code waits for the deploy to reach this consumer.
  const isKnown = (task: RouteTask) => task.protocol <= PROTOCOL;
  const failed = await route(deps, batch.messages.map(({ body }) => body).filter(isKnown));
  for (const message of batch.messages) {
    if (isKnown(message.body) && !message.body.seqs.some((seq) => failed.has(seq))) message.ack();
    else message.retry({ delaySeconds: RETRY_DELAY_SECONDS * message.attempts });
  }
}
