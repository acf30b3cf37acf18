import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { client } from "../../src/cli/setup/build.js";
import { root, scratch } from "../support/files.ts";
import { startOffline } from "../support/offline.ts";
import { launch } from "../support/process.ts";

test("the examples of the client's page pass strict tsc against the built package, and run", async () => {
  const app = scratch();
  const installed = join(app, "node_modules/hookline");
  mkdirSync(installed, { recursive: true });
  cpSync(join(root, "package.json"), join(installed, "package.json"));
  symlinkSync(join(root, "node_modules/@types"), join(app, "node_modules/@types"));
  await client.build(root, join(root, "src/client", client.entry), join(installed, "dist/client"));

  const server = await startOffline();
  onTestFinished(() => server.stop());
  const page = readFileSync(join(root, "docs/client.md"), "utf8").replace("https://hooks.example.com", server.url);
  const examples = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
  const isWorker = (code) => code.includes("export default");
  // Each example for Node goes on from the one before.
  writeFileSync(join(app, "node.mts"), examples.filter((code) => !isWorker(code)).join("\n"));
  writeFileSync(join(app, "worker.mts"), examples.filter(isWorker).join("\n"));

  const run = (...command) => launch(command, { cwd: app, env: { HOOKLINE_TOKEN: server.token } }).ended;
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const tsc = join(root, "node_modules/.bin/tsc");
  expect(await run(tsc, ...flags, "node.mts", "worker.mts")).toEqual({ code: 0, output: "" });
  expect(await run(process.execPath, "node.mjs")).toEqual({ code: 0, output: "" });
  expect((await server.api.get("/v1/messages?project=acme")).data).toHaveLength(3);

  const { default: worker } = await import(join(app, "worker.mjs"));
  const publish = async (...data) => ({ ok: true, data });
  const answer = await worker.fetch(new Request(server.url, { method: "POST", body: "1.10" }), {
    HOOKLINE: { publish },
  });
  expect(await answer.json()).toEqual(["acme", { type: "order.paid", payload_text: "1.10" }]);
}, 180_000);
