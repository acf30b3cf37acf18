import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { Webhook } from "standardwebhooks";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { useHookline } from "../support/controlled.ts";
import { scratch } from "../support/files.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";
import { commandFor, failedWith } from "./command.ts";

const server = useHookline();
let api;
beforeAll(() => {
  api = server.api;
});

async function listenTo(project, args, { url = server.url, cwd } = {}) {
  const running = commandFor({ url, token: server.token }).start(["listen", "-p", project, "--json", ...args], { cwd });
  const ready = await eventually(() => running.records()[0] ?? expect.fail(running.stderr));
  return Object.assign(running, { id: ready.endpoint_id, secret: ready.standard_webhooks_secret });
}

const newProject = async (policy) => (await api.post("/v1/projects", { policy })).id;
const publish = async (project, payload = {}, type = "order.paid") =>
  (await api.post(`/v1/projects/${project}/messages`, { type, payload })).id;
const attemptsOf = async (id) => (await api.get(`/v1/messages/${id}/attempts`)).data.reverse();
const settled = (id, ...statuses) =>
  eventually(async () =>
    expect((await api.get(`/v1/messages/${id}`)).deliveries.map((each) => each.status).sort()).toEqual(statuses),
  );

/** A network between the command and Hookline. Connections that are open when it stalls never carry a byte again. */
async function startNetwork() {
  const sockets = [];
  const network = { isDown: false, stall: () => sockets.map((socket) => socket.unpipe()) };
  const proxy = createServer((near) => {
    if (network.isDown) return near.destroy();
    const far = connect(new URL(server.url).port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  });
  return Object.assign(network, { url: `http://127.0.0.1:${proxy.address().port}` });
}

test("it gets a signed copy of published and relayed messages, unmetered, and leaves nothing behind", async () => {
  const [project, receiver, cwd] = [await newProject(), await receive(), scratch()];
  const real = await api.post(`/v1/projects/${project}/endpoints`, { url: `${receiver.url}/real` });
  const source = await api.post(`/v1/projects/${project}/sources`, { provider: "none" });
  const before = (await api.get("/v1/usage")).deliveries;
  const listening = await listenTo(project, ["--forward-to", `localhost:${receiver.port}/hook?a=1`], { cwd });

  const id = await publish(project);
  await settled(id, "succeeded", "succeeded");
  const large = randomBytes(3 * 2 ** 20);
  await fetch(source.url, { method: "POST", body: large, headers: { "content-type": "image/png" } });
  await eventually(() => expect(listening.records()).toHaveLength(3));
  const [published, relayed] = receiver.at("/hook?a=1");
  expect(new Webhook(listening.secret).verify(published.text, published.headers)).toMatchObject({ type: "order.paid" });
  new Webhook(listening.secret).verify(relayed.body, relayed.headers, { jsonParse: false });
  expect([relayed.body.equals(large), relayed.headers["content-type"]]).toEqual([true, "image/png"]);
  expect(receiver.at("/real")).toHaveLength(1);
  expect(listening.records()[1]).toMatchObject({ message_id: id, type: "order.paid", status_code: 200 });
  await settled(relayed.id, "succeeded");
  expect((await api.get("/v1/usage")).deliveries).toEqual({ ...before, api: before.api + 1 });

  const portal = server.as((await api.post(`/v1/projects/${project}/portal-links`, {})).token);
  expect((await portal.get("/v1/endpoints")).data.map((each) => each.id)).toEqual([real.id]);

  listening.child.kill("SIGINT");
  expect(await listening.ended).toMatchObject({ code: 0, stderr: "" });
  expect((await api.request("GET", `/v1/endpoints/${listening.id}`)).status).toBe(404);
  const again = await commandFor(server).run(["listen", "-p", project, "--print-secret"], { cwd });
  expect(again.stdout).toBe(`${listening.secret}\n`);
});

test("the receiver's failures are logged in plain words and retried, and never switch the listener off", async () => {
  const project = await newProject({
    retry_schedule: [0, 0, 0, 0],
    timeout_seconds: 1,
    disable_after_failures: 2,
    warn_after_failures: [1],
    grace_seconds: 0,
  });
  const answers = [
    (response) => void response.writeHead(500).end("broken"),
    (response) => void response.writeHead(307, { location: "/elsewhere" }).end(),
    () => {},
    (response) => void response.destroy(),
    (response) => void response.writeHead(200).write("never ends"),
  ];
  const receiver = await receive((_, response) => answers.shift()(response));
  const listening = await listenTo(project, ["--forward-to", String(receiver.port)]);
  const id = await publish(project);
  await settled(id, "succeeded");
  expect(await attemptsOf(id)).toMatchObject([
    { status_code: 500, response_body: "broken" },
    { status_code: 307 },
    { status_code: null, error: "Timeout: no answer within 1 s." },
    { status_code: null, error: expect.stringContaining("hung up") },
    { status_code: 200, response_body: "never ends" },
  ]);
  expect(receiver.at("/elsewhere")).toEqual([]);
  expect(await api.get(`/v1/endpoints/${listening.id}`)).toMatchObject({ is_active: true, failure_streak: 0 });
  expect((await api.get("/v1/messages?origin=account")).data).toEqual([]);
});

test("after the laptop sleeps, it notices, reconnects and catches up with no retry spent", async () => {
  const [project, receiver, network] = [await newProject(), await receive(), await startNetwork()];
  const listening = await listenTo(project, ["-f", receiver.url, "--heartbeat", "0.5"], { url: network.url });
  await settled(await publish(project), "succeeded");

  listening.child.kill("SIGSTOP");
  network.stall();
  network.isDown = true;
  const ids = await Promise.all(Array.from({ length: 20 }, () => publish(project)));
  for (const id of ids) await settled(id, "pending");

  listening.child.kill("SIGCONT");
  await eventually(() => expect(listening.stderr).toContain("Disconnected (Hookline stopped answering)"));
  network.isDown = false;
  for (const id of ids) {
    await settled(id, "succeeded");
    expect(await attemptsOf(id)).toHaveLength(1);
  }
  expect(
    receiver.requests
      .slice(1)
      .map((request) => request.id)
      .sort(),
  ).toEqual(ids.sort());
  expect(listening.stderr).toContain("Connected again");
});

test("a listener that is deleted under it is replaced, with the same secret", async () => {
  const [project, receiver] = [await newProject(), await receive()];
  const listening = await listenTo(project, [
    "-f",
    receiver.url,
    "--secret",
    "a-secret-of-my-own",
    "--heartbeat",
    "0.1",
  ]);
  await api.delete(`/v1/endpoints/${listening.id}`);
  await eventually(() => expect(listening.stderr).toMatch(/this is a new one.*Connected again/s));
  await settled(await publish(project), "succeeded");
  const [{ text, headers }] = receiver.requests;
  expect(new Webhook(btoa("a-secret-of-my-own")).verify(text, headers)).toBeDefined();
});

test("a listener past its expiry is removed, unless it is connected", async () => {
  const project = await newProject();
  const abandoned = await api.post(`/v1/projects/${project}/listeners`, {});
  const listening = await listenTo(project, []);
  // The ping goes ahead of this answer.
  await settled(await publish(project), "pending", "succeeded");
  await server.sql(`update endpoints set expires_at = 1 where project_id = '${project}'`);
  await server.sweep();
  const { data } = await api.get(`/v1/projects/${project}/endpoints`);
  expect(data.map(({ id }) => id)).toEqual([listening.id]);
  expect(Date.parse(data[0].expires_at)).toBeGreaterThan(Date.parse(abandoned.expires_at));
});

test("with nowhere to forward to, it prints the chosen events as harmless text and answers 200", async () => {
  const project = await newProject();
  const listening = commandFor(server).start(["listen", "-p", project, "--events", "order.*"]);
  await eventually(() => expect(listening.stdout).toContain("Signing secret  whsec_"));
  const other = await publish(project, {}, "user.created");
  const id = await publish(project, "\u009b2J");
  await settled(id, "succeeded");
  await eventually(() => expect(listening.stdout).toContain('"payload":"\\u009b2J"'));
  expect(listening.stdout).toContain(`200  ${id}  order.paid`);
  expect(listening.stdout).not.toContain(other);
});

test("the server cannot choose where a request goes", async () => {
  const receiver = await receive();
  const standIn = createHttpServer((_, response) => response.end(JSON.stringify({ id: "ep_1" })));
  await once(standIn.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void standIn.close());
  const connected = once(new WebSocketServer({ server: standIn }), "connection");
  commandFor({ url: `127.0.0.1:${standIn.address().port}`, token: "t" }).start([
    "listen",
    "-p",
    "a",
    "-f",
    `${receiver.url}/hook`,
  ]);

  const [socket] = await connected;
  const headers = { Host: "other.invalid", "Content-Length": "0" };
  socket.send(JSON.stringify({ id: "1", kind: "request", url: `${receiver.url}/other`, headers, timeout_ms: 5000 }));
  socket.send(JSON.stringify({ id: "1", kind: "chunk", data: btoa("body") }));
  socket.send(JSON.stringify({ id: "1", kind: "end" }));
  const expected = { path: "/hook", text: "body", headers: { host: `127.0.0.1:${receiver.port}` } };
  await eventually(() => expect(receiver.requests).toMatchObject([expected]));
});

test("only a listener has a socket, and only for its own account", async () => {
  const project = await newProject();
  const listener = await api.post(`/v1/projects/${project}/listeners`, {});
  const endpoint = await api.post(`/v1/projects/${project}/endpoints`, { url: server.url });
  const stranger = server.as((await api.post("/v1/accounts", {})).api_key);
  const statusOf = async (client, { id }) => (await client.request("GET", `/v1/listeners/${id}/socket`)).status;
  expect([await statusOf(api, listener), await statusOf(api, endpoint), await statusOf(stranger, listener)]).toEqual([
    422, 404, 404,
  ]);
  expect(await commandFor(server).run(["listen", "-p", project, "-f", "ftp://localhost"])).toMatchObject(
    failedWith(2, "--forward-to"),
  );
});
