import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";

const hookline = useHookline();
const url = "https://receiver.example.com/";

test("errors name fields as /v1 does, and leave the caller's own names as typed", async () => {
  const { project, path } = await hookline.setup({ event_types: ["other"], is_active: false });
  const under = `/v1/projects/${project.id}`;
  const event = { type: "a.b", payload: {}, event_id: "e" };
  const message = await hookline.publish(project, event, { "idempotency-key": "k" });
  const late = { ...event, project: project.id, deliver_at: "2999-01-01T00:00:00Z" };
  for (const [status, field, ...request] of [
    [422, "event_types", `${under}/endpoints`, { url, event_types: [] }],
    [422, "eventTypes", `${under}/endpoints`, { url, eventTypes: [] }],
    [422, "custom_headers.myHeader", `${under}/endpoints`, { url, custom_headers: { myHeader: "\n" } }],
    [422, "forward_to", `${under}/sources`, { provider: "none", forward_to: "nowhere" }],
    [422, "messages.0.deliver_at", "/v1/messages/batch", { messages: [late] }],
    [409, "event_id", `${under}/messages`, { ...event, payload: 1 }],
    [409, "Idempotency-Key", `${under}/messages`, { ...event, payload: 1 }, { "idempotency-key": "k" }],
    [404, "X-Account", "/v1/projects", {}, { "x-account": "acc_none" }],
  ]) {
    const error = await hookline.refuses(status, "POST", ...request);
    expect([error.field, error.message.split(": ")[0]]).toEqual([field, field]);
  }
  expect((await hookline.refuses(409, "POST", `${path}/recover`)).message).toContain("Set is_active to true");
  expect((await hookline.refuses(409, "POST", `/v1/messages/${message.id}/retry`)).message).toContain("in endpoint_id");
});
