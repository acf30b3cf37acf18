import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch, writeConfig } from "../support/files.ts";
import { eventually } from "../support/hookline.ts";
import { hookline, launch, serve } from "../support/process.ts";

vi.setConfig({ testTimeout: 120_000 });

function project() {
  const folder = scratch();
  const migrations = join(folder, "migrations");
  mkdirSync(migrations);
  mkdirSync(join(folder, "pages"));
  writeFileSync(join(folder, "pages/index.html"), "a page");
  writeFileSync(
    join(migrations, "0000_visits.sql"),
    "CREATE TABLE visits (id integer PRIMARY KEY, note text DEFAULT ';');\n--> statement-breakpoint\nCREATE INDEX by_note ON visits (note);",
  );
  const main = join(import.meta.dirname, "dev-probe.ts");
  const config = writeConfig(folder, { main, directory: "pages", migrations_dir: "migrations" });
  const state = join(folder, "state");
  const flags = ["--config", config, "--state", state, "--port", "0"];
  return { state, migrations, flags, dev: [...hookline, "dev", ...flags] };
}

const ask = async ({ url }, path) => (await fetch(url + path)).json();
const closes = ({ url }) => eventually(() => expect(fetch(url)).rejects.toThrow());

test("npm start serves with every binding, refuses a second start, and stops on SIGTERM", async () => {
  const { state, flags, dev } = project();
  const server = await serve(["npm", "start", "--", ...flags], { env: { PORTAL_NAME: "Acme" } });

  expect(await ask(server, "/settings")).toEqual({
    ADMIN_TOKEN: server.token,
    ENCRYPTION_KEY: expect.stringMatching(/^\w{64}$/),
    PUBLIC_URL: server.url,
    EMAIL_FROM: "hookline@localhost",
    ALLOW_LOOPBACK: "true",
    PORTAL_NAME: "Acme",
  });
  expect(statSync(join(state, "secrets.json")).mode & 0o777).toBe(0o600);
  expect(await (await fetch(server.url)).text()).toBe("a page");
  expect((await fetch(`${server.url}/cdn-cgi/handler/scheduled`)).status).toBe(404);

  const headers = {
    connection: "upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": btoa("sixteen bytes!!!"),
  };
  const [upgraded, socket] = await once(get(server.url, { headers }), "upgrade");
  socket.destroy();
  expect(upgraded.statusCode).toBe(101);

  await ask(server, "/queue");
  await server.printed(/consumed queued/);
  await ask(server, "/mail");
  await server.printed(/To: ops@example.com\nSubject: Down\uFFFD\[2J\n\nLook/);
  const [email] = readdirSync(join(state, "emails"));
  expect(readFileSync(join(state, "emails", email), "utf8")).toContain("Subject: Down\x1b[2J\n\nLook");

  const { port } = new URL(server.url);
  const [sameState, samePort] = await Promise.all([
    launch(dev).ended,
    launch([...project().dev, "--port", port]).ended,
  ]);
  expect(sameState).toEqual({
    code: 1,
    output: expect.stringMatching(/^error: The state directory .* is in use.*\n$/),
  });
  expect(samePort).toEqual({ code: 1, output: `error: Port ${port} is already in use. Choose another with --port.\n` });
  await server.printed(/swept at \* \* \* \* \*[\s\S]*swept at/);

  server.child.kill("SIGTERM");
  await closes(server);
});

test("data and secrets survive kill -9, which leaves no lock and no orphan", async () => {
  const { migrations, dev } = project();
  const first = await serve(dev);
  expect(await ask(first, "/count")).toEqual({ db: 1, log: 1, bucket: 1, object: 1 });
  const { ENCRYPTION_KEY } = await ask(first, "/settings");
  first.signalGroup("SIGKILL");
  await first.ended;

  writeFileSync(join(migrations, "0001_skip.sql"), "INSERT INTO visits (id) VALUES (10);");
  const second = await serve([...dev, "--port", new URL(first.url).port]);
  expect(second.token).toBe(first.token);
  expect(await ask(second, "/count")).toEqual({ db: 11, log: 11, bucket: 2, object: 2 });
  second.child.kill("SIGKILL");
  await closes(second);

  const third = await serve([...dev, "--public-only"], { env: { ADMIN_TOKEN: "mine" } });
  expect(await ask(third, "/settings")).toMatchObject({ ADMIN_TOKEN: "mine", ENCRYPTION_KEY, ALLOW_LOOPBACK: "false" });
  third.signalGroup("SIGINT");
  expect((await third.ended).code).toBe(0);
  await closes(third);
});

test("keeps serving while nobody reads its output, and loses no line", async () => {
  const server = await serve(["sh", "-c", 'exec "$@" 2>&1', "sh", ...project().dev]);
  server.child.stdout.pause();
  for (let round = 0; round < 3; round++) expect(await ask(server, "/flood")).toBe("logged");
  // Mail goes through the command's own process, so this shows that it is not stuck either.
  expect(await ask(server, "/mail")).toHaveProperty("messageId");
  server.child.stdout.resume();
  const { input } = await server.printed(/(line 1999 [\s\S]*?){3}/);
  expect(input.match(/line \d+ /g)).toHaveLength(6000);
});

test("names a failed migration and a bad port", async () => {
  const { migrations, dev } = project();
  writeFileSync(join(migrations, "0001_broken.sql"), "ALTER TABLE nothing_here ADD a text;");
  expect(await launch(dev).ended).toEqual({
    code: 1,
    output: expect.stringMatching(/error: Migration 0001_broken.sql failed.*no such table/),
  });
  expect(await launch([...dev, "--port", "80a"]).ended).toEqual({
    code: 2,
    output: expect.stringContaining("0 to 65535"),
  });
});
