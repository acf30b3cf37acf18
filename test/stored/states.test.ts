import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../src/core/settings.ts";
import { scratch } from "../support/files.ts";
import { eventually } from "../support/hookline.ts";
import { startOffline } from "../support/offline.ts";

const folder = join(import.meta.dirname, "states");
const archives = readdirSync(folder);

test("this version has a saved state, as `npm run save-state` makes it", () => {
  expect(archives).toContain(`${VERSION}.tar.gz`);
});

test.for(archives)("the work left in %s is finished", async (archive) => {
  const state = scratch();
  execFileSync("tar", ["-xzf", join(folder, archive), "--no-same-owner", "-C", state]);
  const { vars, key, door, endpointId, owed } = JSON.parse(readFileSync(join(state, "saved.json"), "utf8"));
  const hookline = await startOffline({
    state,
    entry: join(import.meta.dirname, "dated-worker.ts"),
    vars: { ...vars, CLOCK_OFFSET: String(Date.parse("2026-01-03") - Date.now()) },
  });
  onTestFinished(hookline.stop);
  const api = hookline.as(key);

  await hookline.sweep();
  for (const { id, url, body, secret, failed } of owed) {
    await eventually(async () => {
      const { data } = await api.get(`/v1/messages/${id}/attempts`);
      expect(data.map(({ status_code }) => status_code)).toEqual([200, ...Array(failed).fill(500)]);
    });
    const requests = hookline.sent.filter((each) => each.id === id);
    expect(requests).toMatchObject([{ url, text: body }]);
    const { "webhook-timestamp": seconds, "webhook-signature": signature } = requests[0].headers;
    expect(signature).toBe(new Webhook(secret).sign(id, new Date(seconds * 1000), body));
  }
  const repeat = { type: "a.b", payload: { text: "é" }, event_id: "first" };
  expect(await api.post("/v1/projects/shop/messages", repeat)).toMatchObject({ id: owed[0].id, duplicate: true });
  expect(hookline.sent.find(({ id }) => id === owed[0].id).headers["x-api-key"]).toBe("saved");

  await hookline.as().post(door, { relayed: "again" });
  await eventually(() => expect(hookline.sent.at(-1).text).toBe('{"relayed":"again"}'));
  expect(await api.get(`/v1/endpoints/${endpointId}`)).toMatchObject({ is_active: true, failure_streak: 0 });
});
