import { once } from "node:events";
import { createServer } from "node:http";

/**
 * A real HTTP server on loopback that records every request. `respond(request, response)` gives a status to answer
 * with, or nothing if it answers, or hangs, by itself. It can be replaced at any time.
 */
export async function startReceiver(respond = () => 200, port = 0) {
  const server = createServer(async (incoming, response) => {
    const parts = await incoming.toArray().catch(() => null);
    if (!parts) return;
    const { url: path, method, headers } = incoming;
    const body = Buffer.concat(parts);
    const request = { path, method, headers, body, text: body.toString(), id: headers["webhook-id"], at: Date.now() };
    receiver.requests.push(request);
    const status = await receiver.respond(request, response);
    if (typeof status === "number") response.writeHead(status, { "content-length": 0 }).end();
  });
  // Both sides would otherwise drop an idle connection at five seconds, and a request that met that moment would fail.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}`,
    port: server.address().port,
    requests: [],
    respond,
    at: (path) => receiver.requests.filter((request) => request.path === path),
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  return receiver;
}
