import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EVENT, settled } from "../access/tenant.ts";
import { eventually } from "../support/hookline.ts";
import { startOffline } from "../support/offline.ts";

let hookline;
beforeAll(async () => {
  hookline = await startOffline({ entry: join(import.meta.dirname, "newer-worker.ts") });
  await hookline.api.post("/v1/projects", { uid: "shop" });
  await hookline.api.post("/v1/projects/shop/endpoints", { url: "https://example.com/" });
});
afterAll(() => hookline?.stop());

test.for([
  ["a queue message", "queue"],
  ["an object call", "object"],
])("%s with a newer protocol is tried again, with no sweep and no attempt used", async ([, part]) => {
  const { api } = hookline;
  const earlier = hookline.output().length;
  await api.post(`/newer/${part}`);
  const message = await api.post("/v1/projects/shop/messages", EVENT);

  expect((await settled(api, message)).deliveries).toMatchObject([{ status: "succeeded", attempt_count: 1 }]);
  expect(hookline.sent.filter(({ id }) => id === message.id)).toHaveLength(1);
  await eventually(() => {
    const outcomes = hookline
      .output()
      .slice(earlier)
      .match(/(?<="event":"queue","outcome":")\w+/g);
    expect(outcomes).toEqual(["retry", "ack"]);
  });
});
