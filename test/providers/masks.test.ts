import { expect, test } from "vitest";
import { revise } from "../../src/providers/common/verification.ts";

const stored = { provider: "meta", secret: "old", previous: null, settings: { verify_token: "old token" } };

const EDITED = ["********whsec_new", "new********", "****x****", "*******", "**", "*", "***new", "new***", "******** "];

test.each([...EDITED, "whsec_••••••••"])("%j is refused as a secret and as a secret setting", (text) => {
  expect(() => revise(stored, { secret: text }, 0)).toThrow(/^secret: .*mask/);
  expect(() => revise(stored, { verify_token: text }, 0)).toThrow(/^verify_token: .*mask/);
});

test("the whole mask keeps what is stored, and a secret may hold asterisks of its own", () => {
  expect(revise(stored, { secret: "********", verify_token: "********" }, 0)).toMatchObject({
    secret: "old",
    settings: { verify_token: "old token" },
  });
  expect(revise(stored, { secret: "*a**b*" }, 0).secret).toBe("*a**b*");
});
