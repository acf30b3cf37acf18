import { DurableObject } from "cloudflare:workers";
import { sum } from "../core/collections.ts";
import type { Attempt, Notice } from "../core/delivery.ts";
import type { OutgoingMessage } from "../core/message.ts";
import { LISTENER_KEY_HEADER } from "../core/target.ts";
import type { Needs } from "../dependencies.ts";
import { openTarget } from "../destinations/index.ts";
import { ListenerDestination } from "../destinations/listener.ts";
import type { Selection } from "../log/message-log.ts";
import { Mutex } from "../platform/mutex.ts";
import { admit, refresh } from "./admission.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Journal } from "./journal.ts";
import { flushJournal } from "./log-writer.ts";
import { type Call, PROTOCOL } from "./protocol.ts";
import { DeliveryQueue } from "./queue.ts";
import { recover, resend } from "./recovery.ts";
import { Scheduler } from "./scheduler.ts";
import { ObjectStore } from "./store.ts";

export type ObjectDeps = Needs<
  | "clock"
  | "random"
  | "fetch"
  | "vault"
  | "settings"
  | "db"
  | "log"
  | "logger"
  | "fault"
  | "analytics"
  | "senders"
  | "deliveryMemory"
> & { publishNotices(notices: Notice[]): Promise<void> };

export interface Parts {
  store: ObjectStore;
  journal: Journal;
  queue: DeliveryQueue;
  dispatcher: Dispatcher;
  /**
   * Held for every call to D1. That leaves the other connections to sends, and keeps changes from moving out of the
   * journal while the log is being read: between them, the two always show a delivery's latest state.
   */
  d1: Mutex;
}

type Running = Parts & { scheduler: Scheduler };

/** The versions of the configuration that a call can ask for, besides a number. */
const [ANY, LATEST] = [null, Infinity];

/** The Durable Object of one target. Each of its calls is safe to repeat, and to take out of order. */
export const defineEndpointObject = <Env>(dependenciesFor: (env: Env) => ObjectDeps) =>
  class EndpointObject extends DurableObject<Env> {
    readonly #deps = dependenciesFor(this.env);
    readonly #listener = new ListenerDestination(this.ctx, this.#deps.clock);
    #running: Promise<Running> | undefined;

    /** Takes messages from the router, which saw the target's configuration at `version`. */
    accept(call: Call, version: number, messages: OutgoingMessage[]) {
      return this.#serve(call, version, async (parts) => {
        await admit(this.#deps, parts, messages);
        if (messages.some(({ erased }) => erased)) await parts.dispatcher.allStarted();
      });
    }

    /** Reads the configuration afresh. Says whether there is work here that the log gives no sign of. */
    async sync(call: Call): Promise<{ unlogged: boolean }> {
      const { queue, journal, store, scheduler, dispatcher } = await this.#serve(call, LATEST, (parts) => parts);
      this.#listener.follow(queue.config);
      await dispatcher.allStarted();
      if (scheduler.isWiped) return { unlogged: false };
      const isOwed = store.hasFreshOrResends() || queue.state.recoveries.length > 0;
      return { unlogged: queue.config === null || !journal.isEmpty || isOwed };
    }

    /** Makes sure that stored work has a wake-up. */
    wake(call: Call) {
      return this.#serve(call, ANY, () => {});
    }

    async resend(call: Call, seq: number) {
      return (await this.#serve(call, LATEST, (parts) => resend(this.#deps, parts, seq))) ? "accepted" : "canceled";
    }

    /** Cancels deliveries whose messages have left the log. */
    cancel(call: Call, seqs: number[]) {
      return this.#serve(call, ANY, ({ queue }) => queue.cancelStored(seqs));
    }

    recover(call: Call, selection: Selection, dryRun: boolean) {
      return this.#serve(call, LATEST, (parts) => recover(this.#deps, parts, selection, dryRun));
    }

    /** Sends a test message and waits for the outcome; null if no attempt could be made. */
    test(call: Call, version: number, message: OutgoingMessage): Promise<Attempt | null> {
      return this.#serve(call, version, async (parts) => {
        await admit(this.#deps, parts, [message]);
        if (parts.store.getWaiting([message.seq]).length === 0) return null;
        const attempt = await parts.dispatcher.nextAttempt(message.seq, parts.scheduler.tick);
        parts.queue.storeOutcomes();
        // The caller is likely to read the log next. If D1 fails here, the scheduler tries again.
        await parts.d1.run(() => flushJournal(this.#deps, parts)).catch(() => {});
        return attempt;
      });
    }

    snapshot(call: Call) {
      return this.#serve(call, ANY, ({ store, dispatcher, queue: { state } }) => ({
        ...store.backlog(),
        recovering: store.count("replay") + sum(state.recoveries, ({ remaining }) => remaining),
        concurrency: dispatcher.limit,
      }));
    }

    async isListening(_: Call) {
      return this.#listener.wasHeardLately();
    }

    /** Takes the WebSocket of a `hookline listen`. */
    override async fetch(request: Request) {
      const webSocket = await this.#serve(undefined, ANY, ({ queue }) => {
        const accepted = this.#listener.accept(request.headers.get(LISTENER_KEY_HEADER) ?? "");
        this.#listener.follow(queue.config);
        return accepted;
      });
      return new Response(null, { status: 101, webSocket });
    }

    override webSocketMessage(_: WebSocket, frame: string | ArrayBuffer) {
      this.#listener.receive(frame);
    }

    override webSocketClose(socket: WebSocket) {
      this.#listener.drop(socket);
      // A test that waits for this connection must hear that it has gone.
      return this.#serve(undefined, ANY, () => {});
    }

    override webSocketError(socket: WebSocket) {
      return this.webSocketClose(socket);
    }

    override alarm() {
      return this.#use(({ scheduler }) => scheduler.onAlarm());
    }

    async #serve<T>(
      call: Call | undefined,
      version: number | null,
      work: (parts: Running) => T | Promise<T>,
    ): Promise<T> {
      // The caller tries again, and by then the deploy has reached this object too.
      if (call && call.protocol > PROTOCOL) throw new Error(`This object does not know protocol ${call.protocol} yet.`);
      return this.#use((parts) =>
        parts.scheduler.during(async () => {
          if (call && version !== ANY) await refresh(this.#deps, parts, call.target, version);
          return work(parts);
        }),
      );
    }

    /** Starts afresh after a wipe, or after a start that failed. */
    async #use<T>(work: (parts: Running) => Promise<T>): Promise<T> {
      this.#running ??= this.#start();
      const starting = this.#running;
      const parts = await starting.catch(() => undefined);
      if (parts && !parts.scheduler.isWiped) return work(parts);
      if (this.#running === starting) this.#running = undefined;
      await starting;
      return this.#use(work);
    }

    async #start(): Promise<Running> {
      const deps = this.#deps;
      const store = await ObjectStore.open(this.ctx.storage);
      const journal = new Journal(deps, store);
      const queue = new DeliveryQueue(deps, store, journal);
      journal.noteLogged(queue.state.highWater);
      const dispatcher = new Dispatcher(deps, queue, (config) =>
        openTarget(deps, queue.target, config, this.#listener),
      );
      const parts = { store, journal, queue, dispatcher, d1: new Mutex() };
      return { ...parts, scheduler: new Scheduler(deps, parts) };
    }
  };

/** An endpoint object as its callers see it. */
export type EndpointStub = InstanceType<ReturnType<typeof defineEndpointObject>>;
