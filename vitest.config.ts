import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { Response } from "miniflare";
import { defineConfig } from "vitest/config";

process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };

const workersPool = cloudflareTest(async () => ({
  main: "test/support/controlled-worker.ts",
  remoteBindings: false,
  wrangler: { configPath: "wrangler.toml" },
  miniflare: {
    bindings: {
      ADMIN_TOKEN: "test-token",
      ENCRYPTION_KEY: "test-key".repeat(4),
      MIGRATIONS: await readD1Migrations("migrations/d1"),
    },
    // Not named LOG_1 and LOG_2, which the Worker would take into use in every test.
    d1Databases: ["SPARE_1", "SPARE_2"],
    // A receiver in Node, which answers with the request as it came over HTTP.
    serviceBindings: {
      ECHO: async (request) =>
        Response.json({ headers: Object.fromEntries(request.headers), text: await request.text() }),
    },
  },
}));

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      // From Node, against workerd over HTTP.
      { test: { name: "node", include: ["test/**/*.test.ts"], ...timeouts } },
      // Inside workerd, where a test can open an object's storage.
      {
        plugins: [workersPool],
        test: { name: "workerd", include: ["test/**/*.workerd.ts"], ...timeouts },
      },
    ],
  },
});
