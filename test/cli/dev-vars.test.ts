import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/files.ts";
import { apiClient } from "../support/hookline.ts";
import { hookline, serve } from "../support/process.ts";

test("a .dev.vars in the user's folder is read, under the environment, and earlier data stays readable", async () => {
  const cwd = scratch();
  const dev = (env?) => serve([...hookline, "dev", "--port", "0"], { cwd, env });
  writeFileSync(join(cwd, ".env"), "ADMIN_TOKEN=of-another-app\n");
  const first = await dev();
  expect(first.token).not.toBe("of-another-app");
  const before = apiClient(first.url, first.token);
  await before.post("/v1/projects", { uid: "shop" });
  const { id, secret } = await before.post("/v1/projects/shop/endpoints", { url: "http://127.0.0.1:9000/" });
  first.signalGroup("SIGTERM");
  await first.ended;

  const lines = [
    'ADMIN_TOKEN="my$token"',
    `ENCRYPTION_KEY=${"k".repeat(32)}`,
    "PUBLIC_URL=https://hooks.example.com",
    "PORTAL_NAME=Acme",
    "PORTAL_COLOR='#111111'",
    "DB=of-another-worker",
  ];
  writeFileSync(join(cwd, ".dev.vars"), lines.join("\r\n"));
  const second = await dev({ PORTAL_COLOR: "#222222" });
  const api = apiClient(second.url, "my$token");
  expect((await api.get("/v1/me")).brand).toMatchObject({ name: "Acme", color: "#222222" });
  expect((await api.post("/v1/projects/shop/portal-links", {})).url).toMatch(/^https:\/\/hooks.example.com\//);
  expect(await api.get(`/v1/endpoints/${id}/secret`)).toMatchObject({ secret });
}, 120_000);
