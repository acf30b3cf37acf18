import { DurableObject } from "cloudflare:workers";
import { Front } from "./front.ts";
import { SocketListener } from "./listener.ts";
import type { World } from "./ports.ts";

type Args<Method extends keyof Front> = Parameters<Front[Method]>;

/** The Durable Object class: a shell, since RPC reaches only the methods of a class that extends the runtime's. */
export function defineEndpointObject<Env>(worldFor: (env: Env) => World) {
  return class EndpointObject extends DurableObject<Env> {
    readonly #world = worldFor(this.env);
    readonly #listener = new SocketListener(this.ctx, this.#world.clock);
    readonly #front = new Front({ ...this.#world, listener: this.#listener }, this.ctx.storage);

    accept(...args: Args<"accept">) {
      return this.#front.accept(...args);
    }
    sync(...args: Args<"sync">) {
      return this.#front.sync(...args);
    }
    wake(...args: Args<"wake">) {
      return this.#front.wake(...args);
    }
    resend(...args: Args<"resend">) {
      return this.#front.resend(...args);
    }
    recover(...args: Args<"recover">) {
      return this.#front.recover(...args);
    }
    test(...args: Args<"test">) {
      return this.#front.test(...args);
    }
    snapshot(...args: Args<"snapshot">) {
      return this.#front.snapshot(...args);
    }
    async isListening() {
      return this.#listener.wasHeardLately();
    }
    override async fetch() {
      const webSocket = this.#listener.accept();
      await this.#front.wake(null);
      return new Response(null, { status: 101, webSocket });
    }
    override webSocketMessage(_: WebSocket, frame: string | ArrayBuffer) {
      this.#listener.receive(frame);
    }
    override webSocketClose(socket: WebSocket) {
      this.#listener.drop(socket);
    }
    override webSocketError(socket: WebSocket) {
      this.#listener.drop(socket);
    }
    override alarm() {
      return this.#front.alarm();
    }
  };
}
