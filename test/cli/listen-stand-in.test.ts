import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { receive } from "../support/receive.ts";
import { commandFor, failedWith } from "./command.ts";

/** Starts `hookline listen` against a server that accepts any listener, and hands each socket to `onSocket`. */
async function listenTo(onSocket, ...flags) {
  const server = createServer((_, response) => response.end('{"id":"ep_1"}'));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  new WebSocketServer({ server }).on("connection", onSocket);
  const url = `127.0.0.1:${server.address().port}`;
  return commandFor({ url, token: "t" }).start(["listen", "-p", "shop", "--json", ...flags]);
}

test("a revoked key ends the command, which does not connect again", { timeout: 20_000 }, async () => {
  let connections = 0;
  const listening = await listenTo((socket) => ++connections && socket.close(4003));
  expect(await listening.ended).toMatchObject(failedWith(3, "The key was revoked"));
  expect(connections).toBe(1);
});

test("a header in any script is forwarded as UTF-8", async () => {
  const receiver = await receive();
  const frames = [{ kind: "request", headers: { "x-shop": "Café 東京" }, timeout_ms: 5000 }, { kind: "end" }];
  await listenTo(
    (socket) => frames.map((frame) => socket.send(JSON.stringify({ id: "1", ...frame }))),
    "-f",
    receiver.url,
  );
  const [{ headers }] = await receiver.got(1);
  expect(Buffer.from(headers["x-shop"], "latin1").toString()).toBe("Café 東京");
});
