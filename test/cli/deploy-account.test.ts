import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readConfig } from "../../src/cli/config.ts";
import { root, scratch } from "../support/files.ts";
import { launch } from "../support/process.ts";
import { failed, setUp, succeeded } from "./deploy-setup.ts";

vi.setConfig({ testTimeout: 300_000 });

test("a fresh account is told all that it lacks before anything is made", async () => {
  const { account, deploy, env } = await setUp();
  Object.assign(account, { subdomain: undefined, hasR2: false, plans: [], forbidden: "GET /queues" });
  const { code, output } = await deploy([], { CLOUDFLARE_API_TOKEN: "a-private-token" });
  expect(code).toBe(1);
  expect(output).toContain("Acme Ltd (test)");
  expect(output).toMatch(/no Workers Paid subscription.*dash.cloudflare.com\/test\/workers\/plans/);
  expect(output).toMatch(/no workers.dev subdomain.*dash.cloudflare.com\/test\/workers\/onboarding/);
  expect(output).toMatch(/R2 is not enabled.*dash.cloudflare.com\/test\/r2\/overview/);
  expect(output).toContain('"Queues: Edit"');
  expect(account).toMatchObject({ databases: [], queues: [], buckets: [], worker: undefined });

  const logs = readdirSync(env.XDG_CONFIG_HOME, { recursive: true }).filter((name) => name.endsWith(".log"));
  const written = logs.map((name) => readFileSync(join(env.XDG_CONFIG_HOME, name), "utf8")).join("");
  expect(output + written).not.toContain("a-private-token");

  account.plans = undefined;
  expect(await deploy()).toEqual(failed("not shown to this login"));
});

test("a failed first deploy can be finished from another folder, and an old or broken Worker is not called running", async () => {
  const { account, cwd, deploy } = await setUp();
  account.broken = "PUT /workers/scripts/hookline";
  expect(await deploy()).toEqual(failed("wrangler deploy failed"));
  rmSync(join(cwd, ".hookline"), { recursive: true });
  account.broken = undefined;
  expect(await deploy()).toEqual(succeeded("Hookline is running"));

  const briefly = ["--health-timeout", "10"];
  account.serving = account.worker;
  expect(await deploy(briefly)).toEqual(failed("an earlier deployment"));

  Object.defineProperty(account, "serving", {
    get: () => ({ ...account.worker, bindings: account.worker.bindings.filter(({ name }) => name !== "BODIES") }),
  });
  expect(await deploy(briefly)).toEqual(failed("status 503: BODIES is not bound."));
});

test("the email binding is uploaded only while there is a sender, also one kept from before", async () => {
  const { account, deploy } = await setUp();
  async function bindsEmail(flags) {
    expect(await deploy(flags)).toEqual(succeeded("Hookline is running"));
    return account.worker.bindings.some(({ type }) => type === "send_email");
  }
  expect(await bindsEmail(["--email-from", "hookline@example.com"])).toBe(true);
  expect(await bindsEmail([])).toBe(true);
  expect(await bindsEmail(["--set", "EMAIL_FROM="])).toBe(false);
});

test("a package that the Deploy button has renamed still runs", async () => {
  const copy = scratch();
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, name: "my-hooks" }));
  for (const name of ["dist", "wrangler.toml"]) cpSync(join(root, name), join(copy, name), { recursive: true });
  for (const name of ["node_modules", "src", "migrations"]) symlinkSync(join(root, name), join(copy, name));
  const { env } = await setUp();
  const run = (...args) => launch([process.execPath, "dist/cli/main.js", ...args], { cwd: copy, env }).ended;
  expect(await run("--version")).toEqual(succeeded(manifest.version));
  expect(await run("deploy", "--dry-run")).toEqual(succeeded("Total Upload"));
});

test("an upgrade binds every configured object class, and applies only the object migrations that are new", async () => {
  const { account, deploy } = await setUp();
  const { durable_objects, migrations } = readConfig(join(root, "wrangler.toml"));
  account.worker = { bindings: [], tag: migrations[0].tag };
  expect(await deploy()).toEqual(succeeded("Plan     Workers Paid"));
  const bound = account.worker.bindings.filter(({ type }) => type === "durable_object_namespace");
  expect(bound).toMatchObject(durable_objects.bindings);
  expect(account.worker.bindings.filter(({ type }) => type === "send_email")).toEqual([]);
  const steps = migrations.slice(1).map(({ tag: _, ...step }) => step);
  expect(account.worker.migrations).toEqual({ old_tag: migrations[0].tag, new_tag: migrations.at(-1).tag, steps });
});
