import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/files.ts";
import { eventually, startHookline } from "../support/hookline.ts";

// The second batch holds workerd's only thread for longer than Node keeps an idle connection by default.
const WORKER = `
export default {
  fetch: (request, env) => env.QUEUE.send(new URL(request.url).pathname).then(() => new Response()),
  async queue({ messages: [{ body }] }) {
    if (body === "/slow") for (const end = Date.now() + 7000; Date.now() < end; );
    console.log("consumed " + body);
  },
};`;

test("the local queue goes on after a step that kept the runtime busy", async () => {
  const folder = scratch();
  const entry = join(folder, "worker.js");
  writeFileSync(entry, WORKER);
  const hookline = await startHookline({ entry, overrides: { durableObjects: undefined } });
  onTestFinished(() => hookline.stop());

  for (const path of ["/first", "/slow", "/next"]) {
    await hookline.api.get(path);
    await eventually(() => expect(hookline.output()).toContain(`consumed ${path}`));
  }
});
