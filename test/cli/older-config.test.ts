import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { scratch, writeConfig } from "../support/files.ts";
import { hookline, serve } from "../support/process.ts";
import { commandFor } from "./command.ts";
import { setUp } from "./deploy-setup.ts";

vi.setConfig({ testTimeout: 120_000 });

const LINES = `[[durable_objects.bindings]]
name = "ROUTER"
class_name = "RouterObject"

[[durable_objects.bindings]]
name = "SENDER"
class_name = "SenderObject"

[[migrations]]
tag = "v2"
new_sqlite_classes = ["RouterObject", "SenderObject"]
`;

function withoutRouter() {
  const file = writeConfig(scratch(), {}, []);
  const tables = readFileSync(file, "utf8").split("\n\n");
  writeFileSync(file, tables.filter((table) => !/RouterObject|SenderObject/.test(table)).join("\n\n"));
  return file;
}

test("dev names the lines that a configuration without the router lacks, and serves", async () => {
  const server = await serve([...hookline, "dev", "--config", withoutRouter(), "--state", scratch(), "--port", "0"]);
  expect(server.stderr).toContain(LINES);
  expect((await commandFor(server).run(["doctor"])).stdout).toContain("problem  The ROUTER binding is missing");
});

test("deploy names them too, until they are added", async () => {
  const [{ deploy }, file] = [await setUp(), withoutRouter()];
  expect(await deploy(["--dry-run", "--config", file])).toEqual({ code: 0, output: expect.stringContaining(LINES) });
  appendFileSync(file, LINES);
  expect(await deploy(["--dry-run", "--config", file])).toEqual({
    code: 0,
    output: expect.not.stringContaining("lacks the ROUTER"),
  });
});
