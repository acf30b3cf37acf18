import { expect, onTestFinished, test } from "vitest";
import { startHookline } from "../support/hookline.ts";

const SILENT_BUCKET = {
  name: "silent",
  modules: true,
  compatibilityDate: "2026-04-26",
  script: `import { WorkerEntrypoint } from "cloudflare:workers";
    export default class extends WorkerEntrypoint { head() { return scheduler.wait(600_000); } }`,
};

test("a binding that never answers, and an unusable key, are named to every caller", async () => {
  const overrides = { r2Buckets: undefined, serviceBindings: { BODIES: "silent" } };
  const hookline = await startHookline({ overrides, workers: [SILENT_BUCKET], vars: { ENCRYPTION_KEY: "short" } });
  onTestFinished(() => hookline.stop());
  const answers = await Promise.all([1, 2].map(() => hookline.api.request("GET", "/health")));
  const expected = {
    status: 503,
    body: { problems: ["BODIES did not answer in time.", "ENCRYPTION_KEY is not usable."] },
  };
  expect(answers).toMatchObject([expected, expected]);
});
