import { describe, expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { receive } from "../support/receive.ts";
import { startReceiver } from "../support/receiver.ts";

const hookline = useHookline();
const MASK = "********";

/** The logged first attempt at an endpoint with these fields. */
async function firstAttempt(fields) {
  const made = await hookline.setup({ project: { policy: "brief" }, ...fields });
  const message = await hookline.publish(made.project);
  const { status } = await hookline.delivery(message, { attempt_count: 1 });
  return { ...made, message, status, attempt: (await hookline.attempts(message))[0] };
}

describe("the request", () => {
  test("is a POST with the documented headers, and its path and query unchanged", async () => {
    const receiver = await receive();
    const path = "/a%2Fb//c?x=1%202&x=%7e+&flag";
    const { message, attempt } = await firstAttempt({ url: receiver.url + path });
    const expected = {
      "content-type": "application/json",
      "user-agent": expect.stringMatching(/^Hookline-Webhook\/\d+\.\d+\.\d+$/),
      "webhook-id": message.id,
      "webhook-timestamp": expect.stringMatching(/^\d{10}$/),
      "webhook-signature": expect.stringMatching(/^v1,\S{44}$/),
      "x-webhook-signature": expect.stringMatching(/^sha256=[0-9a-f]{64}$/),
    };
    expect(receiver.requests).toMatchObject([{ method: "POST", path, headers: expected }]);
    expect(attempt).toMatchObject({ url: receiver.url + path, request_headers: expected, error: null });
    expect(JSON.stringify(receiver.requests[0].headers)).not.toMatch(/forwarded|connecting-ip|real-ip/);
  });

  test("carries custom headers and the URL's credentials, which are masked everywhere and encrypted at rest", async () => {
    const receiver = await receive(({ headers }, response) => void response.end(JSON.stringify(headers)));
    const url = receiver.url.replace("//", "//ann:p%40ss-word@");
    const { project, endpoint, path, attempt } = await firstAttempt({ url, custom_headers: { "X-Key": "key-value" } });
    const basic = btoa("ann:p@ss-word");
    const headers = { "x-key": "key-value", authorization: `Basic ${basic}` };
    const shown = await hookline.api.get(path);
    expect(shown.custom_headers).toEqual({ "X-Key": MASK });
    const stored = [await hookline.sql("select * from endpoints"), await hookline.dump(endpoint.id)];
    for (const secret of ["key-value", "ss-word", basic, endpoint.secret, endpoint.standard_webhooks_secret.slice(6)]) {
      expect(JSON.stringify([shown, attempt, stored])).not.toContain(secret);
    }

    await hookline.api.patch(path, { url: shown.url, custom_headers: { ...shown.custom_headers, "X-New": "1" } });
    await hookline.publish(project);
    expect(await receiver.got(2)).toMatchObject([{ headers }, { headers: { ...headers, "x-new": "1" } }]);
  });

  test.each([
    [{ Host: "a" }, "Host"],
    [{ "Webhook-Id": "a" }, "Webhook-Id"],
    [{ "Content-Length": "1" }, "Content-Length"],
    [{ "X-A": "a\r\nX-B: b" }, "X-A"],
    [{ "X-A": "😀" }, "X-A"],
    [{ "X-A": "a", "x-a": "b" }, "x-a"],
    [{ "X-A: a": "" }, "X-A"],
    [{ "X-A": MASK }, "X-A"],
  ])("refuses the custom headers %j by name", async (custom_headers, name) => {
    const { path, project, receiver } = await hookline.setup();
    const field = `custom_headers.${name}`;
    const endpoints = `/v1/projects/${project.id}/endpoints`;
    expect(await hookline.refuses(422, "POST", endpoints, { url: receiver.url, custom_headers })).toMatchObject({
      field,
    });
    expect((await hookline.refuses(422, "PATCH", path, { custom_headers })).message).toContain(name);
    await hookline.shows(endpoints, { data: [{ custom_headers: {} }] });
  });
});

describe("a 200 is one success, with a bounded part of its body logged", () => {
  function flood(response) {
    while (response.write("x".repeat(65_536)));
    response.once("drain", () => flood(response));
  }
  test.each([
    ["NUL and invalid bytes", (response) => response.end(Buffer.of(97, 0, 0xff, 98)), "a\0\uFFFDb"],
    ["broken gzip", (response) => response.setHeader("content-encoding", "gzip").end("not gzip"), ""],
    ["a body that never ends", flood, "x".repeat(4096)],
    ["a body that stalls", (response) => response.write("so far"), "so far"],
    ["a body that breaks off", (response) => response.write("cut", () => response.socket.end()), expect.any(String)],
  ])("%s", async (_, answer, response_body) => {
    const { status, attempt, receiver } = await firstAttempt({ respond: (_, response) => void answer(response) });
    expect(status).toBe("succeeded");
    expect(attempt).toMatchObject({ status_code: 200, error: null, response_body });
    expect(receiver.requests).toHaveLength(1);
  });
});

describe("a failure is retried, and logged in plain words", () => {
  async function expectFailure(fields, status_code, words) {
    const { status, attempt } = await firstAttempt(fields);
    expect(status).toBe("pending");
    expect(attempt).toMatchObject({ status_code, error: expect.stringMatching(words) });
    return attempt;
  }

  test("a redirect, which is not followed", async () => {
    const elsewhere = await receive();
    const respond = (_, response) => void response.writeHead(307, { location: elsewhere.url }).end();
    await expectFailure({ respond }, 307, /^Redirect/);
    expect(elsewhere.requests).toEqual([]);
  });

  test("a timeout", async () => {
    const policy = { timeout_seconds: 0.3 };
    const attempt = await expectFailure({ respond: () => {}, policy }, null, /^Timeout.*0\.3 s/);
    expect(attempt.duration_ms).toBeGreaterThanOrEqual(290);
  });

  test("a refused connection", async () => {
    const closed = await startReceiver();
    await closed.stop();
    await expectFailure({ url: closed.url }, null, /refused/);
  });

  test("a connection that is dropped", () =>
    expectFailure({ respond: (_, response) => void response.destroy() }, null, /lost/));

  test("a TLS handshake with a server that speaks plain HTTP", async () => {
    await expectFailure({ url: (await receive()).url.replace("http", "https") }, null, /TLS/);
  });

  test.each([
    [{ status: 530 }, /^DNS/],
    [{ error: "DNS lookup failed." }, /^DNS/],
    [{ error: "internal error; reference = 0" }, /^DNS/],
    [{ status: 526 }, /^TLS/],
  ])("a host for which the platform gives %j", async (answer, words) => {
    await hookline.set({ hosts: { "hooks.example.com": answer } });
    await expectFailure({ url: "https://hooks.example.com/" }, answer.status ?? null, words);
  });
});

// The test platform intercepts every host but 127.0.0.1, and these tests publish to none of the refused ones.
describe("the URL guard", () => {
  const refusedEverywhere = [
    "http://10.0.0.1/",
    "https://[64:ff9b::7f00:1]/",
    "https://db.internal/",
    "ftp://example.com/",
  ];

  async function expectRefused(urls) {
    const project = await hookline.project();
    const { id } = await hookline.endpoint(project, { url: "https://hooks.example.com/" });
    for (const url of urls) {
      for (const request of [
        ["POST", `/v1/projects/${project.id}/endpoints`, { url }],
        ["PATCH", `/v1/endpoints/${id}`, { url }],
        ["POST", "/v1/callbacks", { webhook_url: url, dry_run: true }],
      ]) {
        expect((await hookline.refuses(422, ...request)).code, url).toBe("webhook.invalid_url");
      }
    }
  }

  test("a local run allows loopback, and nothing else private", () => expectRefused(refusedEverywhere));

  test("callbacks may use public http, and endpoints may not", async () => {
    const url = "http://hooks.example.com/";
    await hookline.api.post("/v1/callbacks", { webhook_url: url, dry_run: true });
    const error = await hookline.refuses(422, "POST", `/v1/projects/${(await hookline.project()).id}/endpoints`, {
      url,
    });
    expect(error.message).toContain("https");
  });

  test("a deployment refuses loopback in any spelling on saving, and a stored URL on sending", async () => {
    const { project, receiver } = await hookline.setup();
    await hookline.restart({ ALLOW_LOOPBACK: "false" });
    const hosts = ["[::ffff:7f00:1]", "2130706433", "127.1", "0x7f.1", "localhost.", "[::1]", "[2002:7f00:1::]"];
    await expectRefused([...refusedEverywhere, ...hosts.map((host) => `https://${host}/`)]);

    const message = await hookline.publish(project);
    await hookline.delivery(message, { attempt_count: 1 });
    expect((await hookline.attempts(message))[0].error).toMatch(/^Not sent: Loopback/);
    expect([receiver.requests, await hookline.read("intercepted")]).toEqual([[], []]);
  });
});
