import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, Server } from "node:http";

// After each batch, Miniflare's queue broker posts a log line to Miniflare's server in this process, and if that post
// fails it never delivers again. It fails when Node closes the idle connection while workerd is too busy to notice.
// Miniflare has no option for this server. Later releases turn the timeout off themselves.
subscribe("http.server.request.start", (message) => {
  const { request, server } = message as { request: IncomingMessage; server: Server };
  if (request.url === "/core/log") server.keepAliveTimeout = 0;
});
