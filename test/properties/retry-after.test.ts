import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { HOUR, SECOND } from "../../src/core/clock.ts";
import { PRESETS } from "../../src/core/policy.ts";
import { retryAfterMs, scheduledWaitMs } from "../../src/core/retry.ts";
import { holds } from "./settings.ts";

const CAP = 10 * HOUR;
const now = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2045, 0) });

/** The three forms of an HTTP date. */
function httpDates(time) {
  const usual = new Date(time).toUTCString();
  const [weekday, day, month, year, clock] = usual.replace(",", "").split(" ");
  const longWeekday = new Date(time).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
  return [
    usual,
    `${longWeekday}, ${day}-${month}-${year.slice(2)} ${clock} GMT`,
    `${weekday} ${month} ${day.replace(/^0/, " ")} ${clock} ${year}`,
  ];
}

test("seconds are honoured up to the cap", () => {
  const seconds = fc.oneof(fc.bigInt({ min: 0n, max: 40_000n }), fc.bigInt({ min: 0n, max: 10n ** 400n }));
  holds(
    fc.property(seconds, fc.constantFrom("", " ", "00"), now, (count, lead, time) => {
      expect(retryAfterMs(`${lead}${count}`, time)).toBe(Math.min(Number(count) * SECOND, CAP));
    }),
  );
});

test("a date in any of HTTP's forms is honoured up to the cap, in any time zone", ({ onTestFinished }) => {
  vi.stubEnv("TZ", "Pacific/Auckland");
  onTestFinished(() => vi.unstubAllEnvs());
  holds(
    fc.property(now, fc.integer({ min: -3600, max: 50_000 }), (time, ahead) => {
      const until = (Math.floor(time / SECOND) + ahead) * SECOND;
      const expected = Math.min(Math.max(until - time, 0), CAP);
      expect(httpDates(until).map((date) => retryAfterMs(date, time))).toEqual([expected, expected, expected]);
    }),
    300,
  );
});

test("anything else gives a whole wait within the cap", () => {
  const pieces = fc.constantFrom(..."-+.e19 ,:", "Mon, ", "Jan ", "2030 ", "23:59:60", "GMT", "Infinity", "0x10");
  holds(
    fc.property(fc.option(fc.oneof(fc.string(), fc.string({ unit: pieces }))), now, (header, time) => {
      const wait = retryAfterMs(header, time);
      return Number.isInteger(wait) && wait >= 0 && wait <= CAP;
    }),
  );
  for (const junk of ["-1", "1e99", "soon", "", "1 2", "Mon"]) expect(retryAfterMs(junk, 0), junk).toBe(0);
});

test("a scheduled wait stays within its jitter, and there is one for each entry of the schedule", () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  holds(
    fc.property(fc.array(fc.nat(604_800)), share, share, fc.integer({ min: 1, max: 12 }), (waits, jitter, draw, n) => {
      const wait = scheduledWaitMs({ ...PRESETS.standard, retry_schedule: waits, jitter }, n, draw);
      if (n > waits.length) return wait === null;
      return Math.abs(wait - waits[n - 1] * SECOND) <= waits[n - 1] * SECOND * jitter + 1;
    }),
  );
});
