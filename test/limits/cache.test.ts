import { expect, test } from "vitest";
import { Cache } from "../../src/platform/cache.ts";

function setup() {
  const cache = new Cache({ now: () => 0, after: () => () => {} });
  const put = (accountId, key, text = "") => cache.get("space", key, async () => ({ accountId, text }));
  const has = async (key) => (await cache.get("space", key, async () => undefined)) !== undefined;
  return { cache, put, has };
}

test("a change clears its own account's entries alone", async () => {
  const { cache, put, has } = setup();
  await Promise.all([put("a", "one"), put("b", "two")]);
  cache.clear("a");
  expect([await has("one"), await has("two")]).toEqual([false, true]);
});

test("what was being read during a change is not kept", async () => {
  const { cache, put, has } = setup();
  const reading = Promise.all([put("a", "one"), put("b", "two")]);
  cache.clear("a");
  await reading;
  expect([await has("one"), await has("two")]).toEqual([false, true]);
});

test.for([
  [200, 100_000],
  [30_000, 1],
])("an account's %i entries of %i characters push out its own, and no other's", async ([count, length]) => {
  const { put, has } = setup();
  await put("modest", "kept");
  for (let index = 0; index < count; index++) await put("greedy", `key ${index}`, "x".repeat(length));
  expect([await has("kept"), await has("key 0")]).toEqual([true, false]);
});
