import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startHookline } from "../support/hookline.ts";
import { launch } from "../support/process.ts";

const secret = `whsec_${Buffer.alloc(24, 0xfe).toString("base64")}`;
const hasPython = !spawnSync("python3", ["--version"]).error;

let hookline;
beforeAll(async () => {
  hookline = await startHookline();
});
afterAll(() => hookline.stop());

test.for([
  ["JavaScript", [process.execPath, "docs/examples/receiver.mjs"]],
  ["Python", ["python3", "docs/examples/receiver.py"]],
])(
  "the %s receiver takes a genuine webhook, also during a rotation, and refuses a forged one",
  async ([name, command], { skip }) => {
    skip(name === "Python" && !hasPython, "there is no python3");
    const { api } = hookline;
    const receiver = launch(command, { env: { WEBHOOK_SECRET: secret, PORT: "0" } });
    const [, port] = await receiver.printed(/listening on port (\d+)/);
    const project = await api.post("/v1/projects", {});
    const { id } = await api.post(`/v1/projects/${project.id}/endpoints`, { url: `http://127.0.0.1:${port}/`, secret });
    await api.post(`/v1/endpoints/${id}/rotate-secret`);

    const result = await api.post(`/v1/endpoints/${id}/test`, { payload: { name: "Zoë ♥" }, check_signature: true });

    expect(result).toMatchObject({ success: true, signature_check: { verified: true, status_code: 401 } });
    await receiver.printed(new RegExp(`verified ${result.message_id}`));
  },
);
