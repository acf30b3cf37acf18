import { expect, test } from "vitest";
import { useHookline } from "../support/controlled.ts";

const hookline = useHookline();

test.for(["brief", "standard", { preset: "brief" }, { timeout_seconds: 5 }, {}])(
  "the policy %j keeps a project's retention, and what is read can be sent back",
  async (policy) => {
    const path = `/v1/projects/${(await hookline.project({ policy: { retention_days: 365 } })).id}`;
    const changed = await hookline.api.patch(path, { policy });
    expect(changed).toMatchObject({ policy: { retention_days: 365 }, effective_policy: { retention_days: 365 } });
    expect(await hookline.api.patch(path, { policy: changed.policy })).toEqual(changed);
  },
);

test("retention changes only when it is named, and what would go can be counted first", async () => {
  const project = await hookline.project();
  const path = `/v1/projects/${project.id}`;
  for (const { id } of await hookline.publishMany(project, 3))
    await hookline.shows(`/v1/messages/${id}`, { routed: true });
  await hookline.publish(await hookline.project());
  await hookline.advance(20 * 86_400);
  await hookline.publish(project);
  const keptAfter = async (policy) => {
    await hookline.api.patch(path, { policy });
    await hookline.sweep();
    return (await hookline.api.get(`/v1/messages?project=${project.id}`)).data.length;
  };
  expect(await keptAfter("brief")).toBe(4);
  expect(await hookline.api.get(`${path}/expiring`)).toEqual({ count: 0, has_more: false });
  expect(await hookline.api.get(`${path}/expiring?retention_days=14`)).toEqual({ count: 3, has_more: false });
  expect(await keptAfter({ preset: "brief", retention_days: 14 })).toBe(1);
});
