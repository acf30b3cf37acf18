import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratch } from "../support/files.ts";
import { eventually, startHookline } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";
import { commandFor, failedWith } from "./command.ts";

const EXACT = '{"b":1,"2":0,"n":9007199254740993,"f":1.10, "e":"\\u001B é\u2028"}';

let server;
let cli;
beforeAll(async () => {
  server = await startHookline();
  cli = commandFor(server);
});
afterAll(() => server.stop());

const newProject = async () => (await server.api.post("/v1/projects", { envelope: "none" })).id;
const messagesOf = async (project) => (await server.api.get(`/v1/messages?project=${project}&limit=250`)).data;

async function bodiesOf(project) {
  const read = async ({ id }) => (await server.api.request("GET", `/v1/messages/${id}/body`)).text;
  return (await Promise.all((await messagesOf(project)).map(read))).sort();
}

function fileOf(content) {
  const file = join(scratch(), "input");
  writeFileSync(file, content);
  return file;
}

const line = (n, extra = {}) => JSON.stringify({ type: "order.paid", payload: n, event_id: `e${n}`, ...extra });

test("a payload keeps its text, from an argument, a file, standard input or a line", async () => {
  const project = await newProject();
  await Promise.all([
    cli.json(["send", "a", EXACT, "-p", project]),
    cli.json(["send", "a", "-p", project, "--file", fileOf(`\uFEFF${EXACT}\r\n\r\n`)]),
    cli.json(["send", "a"], { input: EXACT, env: { HOOKLINE_PROJECT: project } }),
    cli.json(["send", "a", "--ndjson", "-p", project], { input: `${EXACT}\n` }),
    cli.json(["send", "-p", "overridden"], { input: `{"payload":${EXACT},"type":"a","project":"${project}"}` }),
  ]);
  expect(await bodiesOf(project)).toEqual(Array(5).fill(EXACT));
});

test("one event is sent once, and can wait", async () => {
  const args = ["send", "a", "{}", "-p", await newProject(), "--event-id", "once", "--deliver-at", "2h"];
  const { id } = await cli.json(args);
  expect((await cli.run(args)).stdout).toBe(`Event once was sent before, as ${id}.\n`);
  const { deliver_at, created_at } = await server.api.get(`/v1/messages/${id}`);
  expect(Math.round((Date.parse(deliver_at) - Date.parse(created_at)) / 3_600_000)).toBe(2);
});

test("a file with a byte order mark, CRLF and blank lines is sent whole, and only once", async () => {
  const project = await newProject();
  const lines = Array.from({ length: 230 }, (_, n) => line(n));
  const args = ["send", "-p", project, "--file", fileOf(`\uFEFF${lines.join("\r\n \r\n")}\r\n\r\n`)];
  expect(await cli.json(args)).toEqual({ sent: 230, duplicates: 0, bad_lines: [], complete: true });
  expect(await cli.json(args)).toMatchObject({ sent: 0, duplicates: 230 });
  expect(await messagesOf(project)).toHaveLength(230);
});

test("each bad line is named, and the others are sent once", async () => {
  const project = await newProject();
  const lines = [
    line(1, { event_id: undefined }),
    "",
    '{"type":"a","payload":',
    line(4, { type: "no spaces" }),
    line(5),
    line(6, { event_id: "e5" }),
    "[1]",
    line(8, { payload: "x".repeat(2 ** 21) }),
    line(9, { colour: "red" }),
    line(10, { project: "absent" }),
    line(11),
  ];
  const input = Buffer.concat([Buffer.from(`${lines.join("\n")}\n`), Buffer.from(line("é"), "latin1")]);
  const { code, stdout, stderr } = await cli.run(["send", "-p", project, "-f", fileOf(input)]);
  expect([code, stdout]).toEqual([1, "Sent 3 messages; skipped 8 bad lines.\n"]);
  for (const reason of [
    "line 3: This is not valid JSON",
    "line 4: type: An event type is",
    "line 6: event_id: This id was used with another type or payload",
    "line 7: Expected an object",
    "line 8: This is too long",
    "line 9: colour: Unknown field",
    "line 10: project: No such project",
    "line 12: This is not UTF-8",
  ]) {
    expect(stderr).toContain(reason);
  }
  expect(await bodiesOf(project)).toEqual(["1", "11", "5"]);
});

test("input that cannot be sent is refused with its cause", async () => {
  const project = await newProject();
  const send = (args, input) => cli.run(["send", "-p", project, ...args], { input });
  expect(
    await Promise.all([
      send(["a", "{order:1}"]),
      send(["a"], "{}\n{}\n"),
      send(["a"], `"${"x".repeat(2 ** 21)}"`),
      send(["a", "--file", "absent.json"]),
      send([], "a,b\n".repeat(1000)),
      send(["a", "--ndjson"], "[\n1,\n2\n]"),
      send(["-p", "absent"], `${line(1)}\n`.repeat(300)),
    ]),
  ).toMatchObject([
    failedWith(1, "The payload is not valid JSON"),
    failedWith(1, "add --ndjson"),
    failedWith(1, "larger than 1 MiB"),
    failedWith(2, "no such file"),
    failedWith(1, "Stopped after 20 bad lines"),
    failedWith(1, "This is a JSON document"),
    failedWith(4, "No such project"),
  ]);
  expect(await messagesOf(project)).toEqual([]);
});

test("a line from a pipe that stays open is sent without waiting for more", async () => {
  const project = await newProject();
  const sending = cli.start(["send", "-p", project], { input: null });
  sending.child.stdin.write(`${line(1)}\n`);
  await eventually(async () => expect(await messagesOf(project)).toHaveLength(1));
  sending.child.stdin.end();
  expect((await sending.ended).code).toBe(0);
});

test("input larger than the heap is sent, with a bounded number of batches in flight", async () => {
  const api = await receive((request, response) => {
    api.requests.length = 0;
    const data = JSON.parse(request.text).messages.map(() => ({ duplicate: false }));
    response.end(JSON.stringify({ data }));
  });
  const options = { input: null, node: ["--max-old-space-size=48"] };
  const sending = commandFor({ url: api.url, token: "t" }).start(["send", "-p", "demo"], options);
  const hundred = `${line(1, { payload: "x".repeat(1000) })}\n`.repeat(100);
  Readable.from(Array(1000).fill(hundred)).pipe(sending.child.stdin);
  expect(await sending.ended).toMatchObject({ code: 0, stdout: "Sent 100,000 messages.\n" });
});
