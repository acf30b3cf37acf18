import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { commandFor, failedWith } from "./command.ts";

const hookline = useHookline();

test("a delivery's reason is shown with the message, the endpoint, in tail and by doctor", async () => {
  const cli = commandFor(hookline);
  const { project, endpoint } = await hookline.setup();
  await hookline.fail({ binding: "BODIES", on: "get", effect: "drop" });
  const { id } = await hookline.publish(project, { payload: "x".repeat(50_000) });
  const { reason } = await hookline.delivery({ id }, { status: "held", reason: expect.any(String) });

  expect((await cli.run(["messages", "get", id])).stdout).toContain(reason);
  expect((await cli.run(["endpoints", "deliveries", endpoint.id])).stdout).toContain(reason);
  expect(await cli.run(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/problem .* bodies are missing/),
  });
  const [tail, records] = [[], ["--json"]].map((flags) => cli.start(["tail", "--since", "1h", ...flags]));
  await eventually(() => expect(tail.stdout).toContain(`${id}  not sent to ${endpoint.id}, held  ${reason}`));
  await eventually(() =>
    expect(records.records()).toMatchObject([{ id }, { kind: "not_sent", message_id: id, reason }]),
  );
});

test("listen ends with code 3 when its key is revoked, without waiting for a heartbeat", async () => {
  const project = await hookline.project();
  const key = await hookline.api.post("/v1/api-keys", { name: "laptop" });
  const cli = commandFor({ url: hookline.url, token: key.key });
  const listening = cli.start(["listen", "-p", project.id, "--json", "--heartbeat", "120"]);
  await eventually(() => expect(listening.records()).toMatchObject([{ kind: "ready" }]));
  await hookline.api.request("DELETE", `/v1/api-keys/${key.id}`);
  expect(await listening.ended).toMatchObject(failedWith(3, "The key was revoked"));
});
