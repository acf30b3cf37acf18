import WebSocket from "ws";
import { type Reply, type Request, requestReader } from "./frames.ts";

interface SocketOptions {
  url: string;
  headers: Record<string, string>;
  heartbeatMs: number;
  signal: AbortSignal;
  opened(): void;
  answer(request: Request): Promise<Reply>;
}

/** Why a connection ended: null if we ended it as planned. `status` is that of a refused handshake. */
interface Ending {
  reason: string | null;
  status?: number;
  /** Hookline closed it because the key that opened it was revoked. */
  isRevoked?: boolean;
}

const HANDSHAKE_MS = 10_000;
const CLOSED_AS_REVOKED = 4003;
/** Connecting again puts off the listener's expiry, and shows whether it and the token are still good. */
const BEATS_PER_CONNECTION = 30;

/** Serves one connection until it ends. */
export function serveSocket({ url, headers, heartbeatMs, signal, opened, answer }: SocketOptions): Promise<Ending> {
  const socket = new WebSocket(url, { headers, handshakeTimeout: HANDSHAKE_MS });
  const read = requestReader();
  let ending: Ending | undefined;
  let heartbeat: NodeJS.Timeout | undefined;
  let heard = true;
  let beats = 0;
  let answering = 0;

  function end(reason: string | null, status?: number) {
    ending ??= { reason, status };
    socket.terminate();
  }
  const stop = () => end(null);

  // After a sleep or a change of network the socket still looks open. Only silence gives it away.
  function beat() {
    if (!heard) return end("Hookline stopped answering");
    if (++beats > BEATS_PER_CONNECTION && answering === 0) return end(null);
    heard = false;
    socket.send("ping");
  }

  signal.addEventListener("abort", stop);
  socket.on("error", (error) => end(error.message || "the connection failed"));
  socket.on("unexpected-response", (_, { statusCode }) => end(`HTTP ${statusCode}`, statusCode));
  // Any bytes count, since a pong can be stuck behind a large body on a slow line.
  socket.on("upgrade", (response) => {
    socket.once("open", () =>
      response.socket.on("data", () => {
        heard = true;
      }),
    );
  });
  socket.on("open", () => {
    // The local runtime takes ten seconds to finish closing a socket on which it has had nothing but pings.
    socket.send("hello");
    heartbeat = setInterval(beat, heartbeatMs);
    beat();
    opened();
  });
  socket.on("message", async (data) => {
    const text = String(data);
    let whole: ReturnType<typeof read>;
    try {
      whole = text === "pong" ? undefined : read(text);
    } catch {
      return end("Hookline sent something unreadable");
    }
    if (!whole || ending) return;
    answering++;
    const reply = await answer(whole.request);
    // If the connection has gone by then, the answer is dropped and Hookline sends the request again.
    socket.send(JSON.stringify({ id: whole.id, ...reply }), () => answering--);
  });

  return new Promise((resolve) => {
    socket.on("close", (code, reason) => {
      clearInterval(heartbeat);
      signal.removeEventListener("abort", stop);
      const isRevoked = code === CLOSED_AS_REVOKED;
      resolve({ reason: String(reason) || "the connection closed", ...ending, isRevoked });
    });
  });
}
