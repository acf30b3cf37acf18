import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { relay } from "./senders.ts";

const hookline = useHookline();
const OPEN = { provider: "none", secret: undefined };

test("an event about a failure, relayed to endpoints that fail, raises no further event", async () => {
  const project = await hookline.project({ policy: { retry_schedule: [] } });
  const { source, receiver, messages } = await relay(hookline, { ...OPEN, project, respond: () => 500 });
  await hookline.endpoint(project, { url: receiver.url, sources: [source.id] });
  await hookline.endpoint(project, { url: receiver.url });
  await hookline.endpoint(project, { url: source.url, account_events: ["delivery.exhausted"] });
  await hookline.publish(project);
  // An event is stored before the delivery that it is about shows as exhausted.
  await eventually(async () => expect(await messages()).toMatchObject([{ delivery_counts: { exhausted: 2 } }]));
  expect(await hookline.listAll("/v1/messages?origin=account")).toHaveLength(1);
  expect(receiver.requests).toHaveLength(3);
});

test("an event that comes back through another install is refused, and other senders get no new header", async () => {
  const { send, receiver } = await relay(hookline, OPEN);
  const fromAnotherInstall = { "webhook-id": `msg_00000000001${"0".repeat(20)}` };
  await send("{}");
  expect((await receiver.got(1))[0].headers).not.toHaveProperty("hookline-via");
  await send("{}", fromAnotherInstall);
  const via = (await receiver.got(2))[1].headers["hookline-via"];
  const again = await send("{}", { ...fromAnotherInstall, "hookline-via": `${via}, 0123456789ab` });
  expect([again.status, again.body.error.code]).toEqual([409, "inbound.relay_loop"]);
});
