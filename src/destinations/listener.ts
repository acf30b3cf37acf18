import { Buffer } from "node:buffer";
import { z } from "zod";
import { type Clock, MINUTE, SECOND, TIMED_OUT, withDeadline, within } from "../core/clock.ts";
import { KIB, LIMITS } from "../core/limits.ts";
import type { TargetConfig } from "../core/target.ts";
import { Mutex } from "../platform/mutex.ts";
import type { Answer, Destination, SignedMessage } from "./destination.ts";
import { answerOf, noAnswer } from "./http.ts";

/** The command enforces the timeout and reports it. Silence for this much longer means that the command is gone. */
const REPLY_GRACE_MS = 3 * SECOND;
const HEARD_LATELY_MS = 5 * MINUTE;
const CHUNK_BYTES = 256 * KIB;
const REPLACED = 4000;
const TAKEN_OVER = "Another connection took over.";
const SILENT = 4001;
const REVOKED = 4003;

const ReplyFrame = z.union([
  z.object({ id: z.string(), status: z.int().min(100).max(599), retry_after: z.string().nullish(), body: z.string() }),
  z.object({ id: z.string(), error: z.string() }),
]);

function parseReply(frame: string | ArrayBuffer) {
  try {
    return ReplyFrame.parse(JSON.parse(String(frame)));
  } catch {
    return null;
  }
}

/**
 * The connection from a `hookline listen`. It carries requests over a hibernating WebSocket, as JSON frames: `request`,
 * any number of `chunk`, then `end`. No frame holds an address: only the command knows where requests go.
 */
export class ListenerDestination implements Destination {
  private readonly awaited = new Map<string, { socket: WebSocket; end(answer: Answer | null): void }>();

  private readonly largeBodies = new Mutex();

  constructor(
    private readonly state: DurableObjectState,
    private readonly clock: Clock,
  ) {}

  private get socket(): WebSocket | undefined {
    return this.state.getWebSockets().find((socket) => socket.readyState === WebSocket.OPEN);
  }

  isReady(): boolean {
    return this.socket !== undefined;
  }

  /** A laptop that went to sleep leaves a socket that looks open, but sends no more pings. */
  wasHeardLately(): boolean {
    const pingedAt = this.socket && this.state.getWebSocketAutoResponseTimestamp(this.socket);
    return Boolean(pingedAt && this.clock.now() - pingedAt.getTime() < HEARD_LATELY_MS);
  }

  /** Takes over from any earlier connection, and gives the caller's end of the new one, which this API key opened. */
  accept(key: string): WebSocket {
    for (const earlier of this.state.getWebSockets()) this.drop(earlier, REPLACED, TAKEN_OVER);
    const { 0: theirs, 1: ours } = new WebSocketPair();
    this.state.acceptWebSocket(ours, [key]);
    this.state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    return theirs;
  }

  /** Ends the connection if its endpoint is deleted, or no longer belongs to the key that opened it. */
  dropIfRevoked(config: TargetConfig | null): void {
    for (const socket of this.state.getWebSockets()) {
      if (!config) this.drop(socket);
      else if (!config.listenerKey) this.drop(socket, REVOKED, "The API key has been revoked.");
      else if (this.state.getTags(socket)[0] !== config.listenerKey) this.drop(socket, REPLACED, TAKEN_OVER);
    }
  }

  drop(socket: WebSocket, code = 1000, reason = ""): void {
    if (socket.readyState === WebSocket.OPEN) socket.close(code, reason);
    for (const request of this.awaited.values()) if (request.socket === socket) request.end(null);
  }

  receive(frame: string | ArrayBuffer): void {
    const reply = parseReply(frame);
    if (!reply) return;
    const clip = (text: string) => Buffer.from(text).subarray(0, LIMITS.responseBytes).toString();
    const answer =
      "error" in reply
        ? noAnswer(clip(reply.error))
        : answerOf(reply.status, reply.retry_after ?? null, clip(reply.body), this.clock.now());
    this.awaited.get(reply.id)?.end(answer);
  }

  /** A socket takes whatever it is given into memory, so large bodies go one at a time. */
  send(message: SignedMessage): Promise<Answer | null> {
    return message.body instanceof Uint8Array
      ? this.exchange(message)
      : this.largeBodies.run(() => this.exchange(message));
  }

  private async exchange({ headers, body, timeoutMs }: SignedMessage): Promise<Answer | null> {
    const { socket } = this;
    if (!socket) return null;
    const id = crypto.randomUUID();
    const answer = new Promise<Answer | null>((end) => this.awaited.set(id, { socket, end }));
    const write = (frame: object) =>
      socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify({ id, ...frame }));
    const writeBody = async () => {
      for await (const part of body instanceof Uint8Array ? [body] : body) {
        for (let at = 0; at < part.length; at += CHUNK_BYTES) {
          write({ kind: "chunk", data: Buffer.from(part.subarray(at, at + CHUNK_BYTES)).toString("base64") });
        }
      }
    };
    try {
      write({ kind: "request", headers, timeout_ms: timeoutMs });
      await withDeadline(this.clock, MINUTE, "The store of bodies", writeBody());
      write({ kind: "end" });
      const reply = await within(this.clock, timeoutMs + REPLY_GRACE_MS, answer);
      if (reply !== TIMED_OUT) return reply;
      this.drop(socket, SILENT, "No answer came.");
      return null;
    } finally {
      this.awaited.delete(id);
    }
  }
}
