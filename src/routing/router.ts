import { findSubscribers, type Subscriber } from "../config/endpoints.queries.ts";
import { addChores } from "../config/follow-ups.queries.ts";
import { chunks, groupBy, mapLimited } from "../core/collections.ts";
import { CONNECTIONS, MIB } from "../core/limits.ts";
import { matches } from "../core/matching.ts";
import { shardOf } from "../core/message-id.ts";
import { PROTOCOL } from "../delivery/ports.ts";
import type { Context, RouteTask } from "../dependencies.ts";
import { type Message, markRouted, readUnrouted, toParcel } from "../log/messages.ts";

/** With bodies of up to 32 KiB, a step reads about 6 MB at worst. */
const STEP = 200;
/** Each hand-over under way holds a copy of its bodies, so large ones go to fewer objects at a time. */
const HANDOVER_BYTES = 8 * MIB;
/** Keeps a queue message under 64 KB, which is billed as one, even if every message has its own owner. */
const SEQS_PER_TASK = 800;
/** An invocation may make 10,000 calls of all kinds. Messages beyond this share wait for the next try. */
const MOST_HANDOVERS = 8000;
const RETRY_DELAY_SECONDS = 2;

export interface Unrouted {
  seq: number;
  ownerId: string;
}

function toTask(messages: Unrouted[]): RouteTask {
  const owners = [...new Set(messages.map(({ ownerId }) => ownerId))];
  return { protocol: PROTOCOL, seqs: messages.map(({ seq }) => seq), owners };
}

export async function enqueue(context: Context, messages: Unrouted[]): Promise<void> {
  for (const some of chunks(messages, SEQS_PER_TASK)) await context.env.QUEUE.send(toTask(some));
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
async function routeStep(context: Context, db: D1Database, seqs: number[], owners: string[], budget: Budget) {
  const [messages, subscribers] = await Promise.all([readUnrouted(db, seqs), findSubscribers(context.config, owners)]);
  const ofProject = groupBy(subscribers, (endpoint) => endpoint.projectId);
  const all = messages.map((message) => ({
    message,
    targets: targetsOf(message, message.origin === "account" ? subscribers : (ofProject.get(message.ownerId) ?? [])),
  }));
  const plans = affordable(all, budget);

  // The log may show no unfinished delivery of an erased message, so a chore has the sweep watch its objects.
  const erasedAt = plans.flatMap(({ message, targets }) => (message.erased ? targets.map(([id]) => id) : []));
  if (erasedAt.length > 0) await addChores(context.config, [...new Set(erasedAt)], context.clock.now());

  const failed = new Set(all.slice(plans.length).map(({ message }) => message.seq));
  const handovers = plans.flatMap(({ message, targets }) => {
    const parcel = toParcel(message);
    return targets.map(([target, version]) => ({ target, version, parcel }));
  });
  const handOver = async ([target, ofTarget]: [string, typeof handovers]) => {
    const version = Math.max(...ofTarget.map((each) => each.version));
    const parcels = ofTarget.map((each) => each.parcel);
    try {
      await context.callObject(target, (object, call) => object.accept(call, version, parcels));
    } catch (error) {
      context.fault(`hand-over to ${target}`, error);
      for (const { seq } of parcels) failed.add(seq);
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
  const alike = groupBy(done, ({ erased, targets }) => `${erased} ${targets}`);
  await markRouted(
    db,
    [...alike.values()].flatMap((group) =>
      group.slice(0, 1).map((first) => ({ ...first, seqs: group.map(({ seq }) => seq) })),
    ),
  );
  return [...failed];
}

/** Hands each message that is still unrouted to its targets' objects. Gives the seqs that need another try. */
async function route(context: Context, tasks: RouteTask[]): Promise<Set<number>> {
  const ownersOf = new Map(tasks.flatMap(({ seqs, owners }) => seqs.map((seq) => [seq, owners] as const)));
  const failed = new Set<number>();
  const budget = { handovers: MOST_HANDOVERS };
  for (const [shard, ofShard] of groupBy(ownersOf.keys(), shardOf)) {
    for (const seqs of chunks(ofShard, STEP)) {
      const owners = [...new Set([...new Set(seqs.map((seq) => ownersOf.get(seq) ?? []))].flat())];
      try {
        for (const seq of await routeStep(context, context.logs.get(shard), seqs, owners, budget)) failed.add(seq);
      } catch (error) {
        context.fault("route", error);
        for (const seq of seqs) failed.add(seq);
      }
    }
  }
  return failed;
}

/** Routes without the Queue, for a request that needs it done before it goes on. */
export async function routeNow(context: Context, messages: Unrouted[]): Promise<void> {
  if ((await route(context, [toTask(messages)])).size > 0) throw new Error("An endpoint's object did not answer.");
}

/** The Queue's consumer. A task that runs out of tries is no loss: its messages stay marked, and the sweep finds them. */
export async function consume(context: Context, batch: MessageBatch<RouteTask>): Promise<void> {
  // A task from newer code waits for the deploy to reach this consumer.
  const isKnown = (task: RouteTask) => task.protocol <= PROTOCOL;
  const failed = await route(context, batch.messages.map(({ body }) => body).filter(isKnown));
  for (const message of batch.messages) {
    if (isKnown(message.body) && !message.body.seqs.some((seq) => failed.has(seq))) message.ack();
    else message.retry({ delaySeconds: RETRY_DELAY_SECONDS * message.attempts });
  }
}
