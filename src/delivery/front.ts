import type { Parcel } from "../core/message.ts";
import type { Selection } from "../log/unsent.ts";
import { Engine } from "./engine.ts";
import { type Call, PROTOCOL, type World } from "./ports.ts";
import { ObjectStore } from "./store.ts";

/** The calls that an endpoint object takes. It holds the engine, and starts a new one after a wipe. */
export class Front {
  private engine: Promise<Engine> | undefined;

  constructor(
    private readonly world: World,
    private readonly storage: DurableObjectStorage,
  ) {}

  private async use<T>(call: Call | null, work: (engine: Engine) => T | Promise<T>): Promise<T> {
    // The caller tries again, and by then the deploy has reached this object too.
    if (call && call.protocol > PROTOCOL) throw new Error(`This object does not know protocol ${call.protocol} yet.`);
    for (;;) {
      this.engine ??= ObjectStore.open(this.storage).then((store) => new Engine(this.world, store));
      const opening = this.engine;
      const forget = () => {
        if (this.engine === opening) this.engine = undefined;
      };
      const engine = await opening.catch((error: unknown) => {
        forget();
        throw error;
      });
      if (!engine.retired) return work(engine);
      forget();
    }
  }

  accept(call: Call, version: number, parcels: Parcel[]) {
    return this.use(call, (engine) => engine.accept(call.target, version, parcels));
  }

  sync(call: Call) {
    return this.use(call, (engine) => engine.sync(call.target));
  }

  wake(call: Call | null) {
    return this.use(call, (engine) => engine.wake());
  }

  resend(call: Call, seq: number) {
    return this.use(call, (engine) => engine.resend(call.target, seq));
  }

  recover(call: Call, selection: Selection, dryRun: boolean) {
    return this.use(call, (engine) => engine.recover(call.target, selection, dryRun));
  }

  test(call: Call, version: number, parcel: Parcel) {
    return this.use(call, (engine) => engine.test(call.target, version, parcel));
  }

  snapshot(call: Call) {
    return this.use(call, (engine) => engine.snapshot());
  }

  alarm() {
    return this.use(null, (engine) => engine.alarm());
  }
}

/** An endpoint object as its callers see it. */
export interface EndpointStub extends Omit<Front, "alarm"> {
  /** Takes the WebSocket of a `hookline listen`. */
  fetch(request: Request): Promise<Response>;
  isListening(call: Call): Promise<boolean>;
}
