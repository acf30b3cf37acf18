import { expect, test, vi } from "vitest";
import { addRequests } from "../../src/config/sources.queries.ts";
import { RequestList } from "../../src/ingest/source-requests.ts";

vi.mock("../../src/config/sources.queries.ts");

test("an hour's flood costs a write every ten seconds, and every request is counted", async () => {
  vi.useFakeTimers();
  const clock = { now: () => Date.now(), after: (ms, callback) => setTimeout(callback, ms) };
  const list = new RequestList({ clock, inBackground() {} });
  const note = (id) => list.add("src_1", { id, verdict: "refused", cause: "wrong_signature" });
  const writes = () => vi.mocked(addRequests).mock.calls.map(([, , requests]) => requests);
  for (let second = 0; second < 3600; second++) {
    for (let each = 0; each < 10; each++) note(`${second}.${each}`);
    await vi.advanceTimersByTimeAsync(1000);
  }
  await vi.runAllTimersAsync();
  expect(writes().length).toBeLessThanOrEqual(360 + 31);
  expect(Math.max(...writes().map(({ length }) => length))).toBe(20);
  const counts = writes().flatMap((requests) => requests.map(({ count }) => count));
  expect(counts.reduce((sum, count) => sum + count)).toBe(36_000);

  await vi.advanceTimersByTimeAsync(20_000);
  note("after the flood");
  expect(writes().at(-1)).toMatchObject([{ id: "after the flood" }]);
});
