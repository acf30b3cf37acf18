import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createTenant, idsOf, operations } from "../access/tenant.ts";
import { startOffline } from "../support/offline.ts";
import { requestsFor } from "./requests.ts";
import { scale, seed } from "./settings.ts";

let hookline;
let document;
beforeAll(async () => {
  hookline = await startOffline();
  document = await hookline.api.get("/openapi.json");
});
afterAll(() => hookline?.stop());

test("requests generated from the OpenAPI document never get a 5xx, or cause a fault", {
  timeout: 300_000,
}, async () => {
  const tenant = await createTenant(hookline);
  const api = hookline.as(hookline.token, { "x-account": tenant.account.id });
  const requestsTo = requestsFor(document, idsOf(tenant));

  for (const { id, method, path, query, body, status: success = 200 } of operations) {
    const numRuns = scale * (body ? 40 : query ? 15 : 8);
    const requests = fc.sample(requestsTo(path, document.paths[path][method]), { seed, numRuns });
    const statuses = new Set();
    for (const request of requests) {
      const { status, text, body: answer } = await api.request(method.toUpperCase(), ...request);
      const story = `${id} ${JSON.stringify(request).slice(0, 500)} answered ${text.slice(0, 200)}`;
      expect.soft(status, story).toBeLessThan(500);
      if (status >= 400) expect.soft(answer?.error?.request_id, story).toMatch(/^req_/);
      statuses.add(status);
    }
    // A generated rate limit would have the later test sends wait a second each.
    if (id === "updateEndpoint") await api.patch(`/v1/endpoints/${tenant.endpoint.id}`, { rate_limit: null });
    // A source whose secret an earlier request removed can make no sample, and a WebSocket needs an upgrade.
    const reachable = id !== "createSampleRequest" && success !== 101;
    if (reachable) expect.soft([...statuses], `${id} was never reached`).toContain(success);
  }

  await hookline.sweep();
  expect(hookline.output().match(/^.*"event":"fault".*$/gm)).toBeNull();
});
