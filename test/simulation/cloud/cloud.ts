import { defineEndpointObject } from "../../../src/delivery/object.ts";
import { defineSenderObject } from "../../../src/delivery/sender-object.ts";
import { createDependencies, type Dependencies } from "../../../src/dependencies.ts";
import { publishNotices } from "../../../src/ingest/notices.ts";
import { defineRouterObject } from "../../../src/routing/object.ts";
import { consume } from "../../../src/routing/queue.ts";
import { sweep } from "../../../src/upkeep/sweep.ts";
import { FakeBucket, FakeMail } from "./bindings.ts";
import { d1Pool, FakeD1 } from "./d1.ts";
import { injected, isInjected } from "./faults.ts";
import { ObjectHost } from "./object-host.ts";
import { objectPool } from "./object-storage.ts";
import { FakeQueue } from "./queue.ts";
import { Actor, type Runtime } from "./runtime.ts";

const WAIT_UNTIL_MS = 30_000;
/** How the product words a fault that it passes on. */
const PASSED_ON = /simulated fault|did not answer|has not reached|shared write did not finish/;

const EndpointObject = defineEndpointObject((deps: Dependencies) => ({
  ...deps,
  publishNotices: (notices) => publishNotices(deps, notices),
}));

const RouterObject = defineRouterObject((deps: Dependencies) => deps);
const SenderObject = defineSenderObject((deps: Dependencies) => deps);

interface Isolate {
  deps: Dependencies;
  kills: Set<() => void>;
}

export interface Shape {
  logs: number;
  isolates: number;
  /** Other objects have taken all of the memory that deliveries may use. */
  isShortOfMemory?: boolean;
}

/** A deployment of the real code on simulated bindings. One exists at a time, as they share their databases. */
export class Cloud {
  readonly logs: FakeD1[];
  readonly bucket: FakeBucket;
  readonly mail: FakeMail;
  readonly queue: FakeQueue;
  readonly objects = new Map<string, ObjectHost>();
  /** Invocations of the Worker in progress. */
  invocations = 0;
  mostD1Calls = 0;
  private serial = 0;
  private readonly isolates: Isolate[];

  constructor(
    readonly runtime: Runtime,
    private readonly shape: Shape,
    private readonly fetch: Dependencies["fetch"],
  ) {
    d1Pool.takeBackAll();
    objectPool.takeBackAll();
    this.logs = Array.from({ length: shape.logs }, () => new FakeD1(runtime));
    this.bucket = new FakeBucket(runtime);
    this.mail = new FakeMail(runtime);
    this.queue = new FakeQueue(runtime, (batch) => this.invoke("queue", (deps) => consume(deps, batch as never)));
    this.isolates = Array.from({ length: shape.isolates }, () => this.newIsolate());
  }

  /** Asks every log database, with no faults and no time passing. */
  read(text: string, ...values: unknown[]) {
    return this.logs.flatMap(({ sqlite }) => sqlite.rows(text, values));
  }

  sweep() {
    return this.invoke("cron", sweep).catch(() => {});
  }

  /** Runs `work` as one invocation, in any isolate. It ends with its `waitUntil`, or 30 s after its answer. */
  invoke<T>(name: string, work: (deps: Dependencies) => Promise<T>) {
    const { runtime } = this;
    const index = runtime.dice.between(0, this.isolates.length - 1);
    const { deps, kills } = this.isolates[index];
    const actor = new Actor(`${name}#${++this.serial}`);
    const background: Promise<unknown>[] = [];
    return new Promise<T>((resolve, reject) => {
      const kill = () => {
        if (!kills.delete(kill)) return;
        actor.diedAt = runtime.now;
        this.invocations--;
        this.mostD1Calls = Math.max(this.mostD1Calls, actor.d1Calls);
        reject(injected("The invocation was ended."));
      };
      kills.add(kill);
      this.invocations++;
      actor.waitUntil = (promise) => void background.push(promise);
      actor.disturb = () => {
        if (!runtime.strikes("isolate crashes", actor.name)) return;
        for (const each of kills) each();
        this.isolates[index] = this.newIsolate();
      };
      runtime
        .as(actor, () => work(deps))
        .then(resolve, (error) => {
          if (!error.code && !isInjected(error) && !PASSED_ON.test(error.message)) {
            runtime.violate("no error of our own", `${actor.name}: ${error.stack}`);
          }
          reject(error);
        })
        .then(async () => {
          const cancel = runtime.timeline.after(WAIT_UNTIL_MS, kill);
          for (const promise of background) await promise;
          cancel();
          kill();
        });
    });
  }

  private object(target: string, Class: typeof EndpointObject | typeof RouterObject | typeof SenderObject) {
    const name = `object${this.objects.size}`;
    if (!this.objects.has(target)) {
      this.runtime.trace(() => `${name} is ${target}`);
      this.objects.set(
        target,
        new ObjectHost(this.runtime, target, name, (state) => new Class(state as never, this.isolates[0].deps)),
      );
    }
    return this.objects.get(target) as ObjectHost;
  }

  private newIsolate(): Isolate {
    const { runtime } = this;
    const stubs = (Class: Parameters<Cloud["object"]>[1]) => (target: string) =>
      new Proxy(
        {},
        {
          get:
            (_, method: string) =>
            (...args: unknown[]) =>
              this.object(target, Class).call(method, args),
        },
      );
    const env = {
      ...Object.fromEntries(this.logs.map((db, shard) => [shard === 0 ? "DB" : `LOG_${shard}`, db])),
      BODIES: this.bucket,
      QUEUE: this.queue,
      EMAIL: this.mail,
      ENDPOINT: { getByName: stubs(EndpointObject) },
      ROUTER: { getByName: stubs(RouterObject) },
      SENDER: {
        getByName: (name: string) => ({
          fetch: (_: string, init: RequestInit) => this.object(name, SenderObject).fetch(init),
        }),
      },
      ENCRYPTION_KEY: "0".repeat(64),
      EMAIL_FROM: "hookline@example.com",
    };
    const deps = createDependencies(env as never, {
      clock: runtime.clock,
      random: runtime.dice,
      fetch: this.fetch,
      waitUntil: (work) => runtime.actor.waitUntil(work),
      logger(event, { stack, ...fields }) {
        runtime.trace(() => `${runtime.actor.name} logs ${event} ${JSON.stringify(fields)}`);
        if (event === "fault" && !PASSED_ON.test(String(fields.error))) {
          runtime.violate("no error of our own", `${JSON.stringify(fields)} ${stack ?? ""}`);
        }
      },
    });
    if (this.shape.isShortOfMemory) while (deps.deliveryMemory.reserve(1024 * 1024, Infinity));
    return { deps, kills: new Set() };
  }
}
