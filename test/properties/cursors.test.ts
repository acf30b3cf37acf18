import fc from "fast-check";
import { expect, test } from "vitest";
import { messageId, parseMessageId } from "../../src/core/message-id.ts";
import { pageById } from "../../src/http/paging.ts";
import { holds } from "./settings.ts";

/** Pages through `ids`, which may grow between calls. */
function pageOf(ids, query, list = "things") {
  const read = async ({ limit, before }) =>
    ids
      .filter((id) => before === undefined || id < before)
      .sort()
      .reverse()
      .slice(0, limit)
      .map((id) => ({ id }));
  return pageById(query, list, read, ({ id }) => id);
}

const ids = fc.uniqueArray(fc.stringMatching(/^[a-y][\w:]{0,8}$/), { maxLength: 30, size: "max" });

test("paging while newer rows arrive has no gap, no repeat and no empty page", () =>
  holds(
    fc.asyncProperty(ids, fc.integer({ min: 1, max: 10 }), async (initial, limit) => {
      const rows = [...initial];
      const seen = [];
      let cursor = "";
      do {
        const { data, next_cursor } = await pageOf(rows, { limit, cursor });
        if (cursor) expect(data).not.toEqual([]);
        if (next_cursor) expect([data.length, encodeURIComponent(next_cursor)]).toEqual([limit, next_cursor]);
        seen.push(...data);
        rows.push(`z${rows.length}`);
        cursor = next_cursor;
      } while (cursor);
      expect(seen).toEqual(initial.toSorted().reverse());
    }),
    300,
  ));

test("a cursor from another list, or any other text, is refused", async () => {
  const { next_cursor } = await pageOf(["a", "b"], { limit: 1 }, "others");
  const cursors = fc.oneof(fc.constant(next_cursor), fc.string({ unit: "binary", minLength: 1 }), fc.base64String());
  await holds(
    fc.asyncProperty(cursors.filter(Boolean), async (cursor) => {
      await expect(pageOf(["a"], { limit: 1, cursor })).rejects.toMatchObject({
        code: "request.invalid",
        field: "cursor",
      });
    }),
    300,
  );
});

test("message ids read back, and sort as their positions in the log do", () => {
  const key = fc.record({ seq: fc.maxSafeNat(), nonce: fc.stringMatching(/^[0-9a-f]{20}$/) });
  holds(
    fc.property(key, key, (a, b) => {
      expect(parseMessageId(messageId(a))).toEqual({ ...a });
      if (a.seq !== b.seq) expect(messageId(a) < messageId(b)).toBe(a.seq < b.seq);
    }),
  );
});
