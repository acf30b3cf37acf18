import { WebhookAsymmetricSigner } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { useHookline, verifies } from "../support/controlled.ts";
import { eventually } from "../support/hookline.ts";
import { receive } from "../support/receive.ts";

const [OLD_KEY, NEW_KEY, WRONG_KEY] = ["a", "b", "c"].map((letter) => letter.repeat(32));
const hookline = useHookline({ vars: { ENCRYPTION_KEY: OLD_KEY } });
const DAY = 86_400;
const slowRetries = { retry_schedule: [3600], jitter: 0 };

/** Which of the secrets verify the next message. */
async function accepted({ project, receiver, endpoint }, ...secrets) {
  const count = receiver.requests.length + 1;
  await hookline.delivery(await hookline.publish(project), { status: "succeeded" });
  const request = (await receiver.got(count)).at(-1);
  return secrets.map((secret) => verifies(request, { ...secret, id: endpoint.id }));
}

test.each(["hmac", "ed25519"])(
  "%s: both secrets sign for 24 hours after each rotation, then the new one",
  async (signature) => {
    const made = await hookline.setup({ signature });
    const first = made.endpoint;
    const second = await hookline.api.post(`${made.path}/rotate-secret`);
    expect(await hookline.api.get(`${made.path}/secret`)).toEqual(second);
    await hookline.advance(DAY - 120);
    expect(await accepted(made, first, second)).toEqual([true, true]);
    await hookline.advance(120);
    expect(await accepted(made, first, second)).toEqual([false, true]);
    const third = await hookline.api.post(`${made.path}/rotate-secret`);
    expect(await accepted(made, first, second, third)).toEqual([false, true, true]);
    const fourth = await hookline.api.post(`${made.path}/rotate-secret`, { overlap_seconds: 0 });
    expect(await accepted(made, second, third, fourth)).toEqual([false, false, true]);
  },
);

test("your own secret is taken in either form, and shown in both", async () => {
  const text = "a secret of my own, é";
  const standard = `whsec_${Buffer.from(text).toString("base64")}`;
  const binary = `whsec_${Buffer.alloc(24, 0xfe).toString("base64")}`;
  const seed = `whsk_${Buffer.alloc(32, 7).toString("base64")}`;
  for (const [fields, secret, standard_webhooks_secret] of [
    [{ secret: text }, text, standard],
    [{ secret: standard }, text, standard],
    [{ secret: binary }, null, binary],
    [{ secret: seed, signature: "ed25519" }, null, new WebhookAsymmetricSigner(seed).publicKey()],
  ]) {
    const made = await hookline.setup(fields);
    await hookline.shows(`${made.path}/secret`, { secret, standard_webhooks_secret });
    expect(await accepted(made, { standard_webhooks_secret })).toEqual([true]);
    expect(await hookline.api.get(made.path)).not.toHaveProperty("secret");
  }
});

test("a rotation and a new URL apply to a retry that is already waiting", async () => {
  const { project, endpoint, path } = await hookline.setup({ respond: () => 500, policy: slowRetries });
  const moved = await receive();
  const message = await hookline.publish(project);
  await hookline.delivery(message, { attempt_count: 1 });
  const rotated = await hookline.api.post(`${path}/rotate-secret`, { overlap_seconds: 0 });
  await hookline.api.patch(path, { url: moved.url });
  await hookline.advance(3600);
  const [request] = await moved.got(1);
  expect([request.id, verifies(request, endpoint), verifies(request, rotated)]).toEqual([message.id, false, true]);
});

test("a change that did not reach the object says so, and the sweep brings it there", async () => {
  const { project, path } = await hookline.setup({ respond: () => 500, policy: slowRetries });
  const moved = await receive();
  await hookline.delivery(await hookline.publish(project), { attempt_count: 1 });
  await hookline.fail({ binding: "ENDPOINT" });
  expect((await hookline.refuses(503, "PATCH", path, { url: moved.url })).message).toContain("is saved");
  await hookline.heal();
  await hookline.sweep();
  await hookline.advance(3600);
  await moved.got(1);
});

test("a setting out of range names its field and changes nothing", async () => {
  const { path } = await hookline.setup();
  const read = () => Promise.all([hookline.api.get(path), hookline.api.get(`${path}/secret`)]);
  const before = await read();
  for (const [fields, field] of [
    [{ secret: "short" }, "secret"],
    [{ secret: "whsec_not base64 at all, really" }, "secret"],
    [{ rate_limit: 0 }, "rate_limit"],
    [{ event_types: [] }, "event_types"],
    [{ event_types: ["a*"] }, "event_types.0"],
    [{ sources: ["src_none"] }, "sources.0"],
    [{ notify_email: "nobody" }, "notify_email"],
    [{ policy: "eager" }, "policy"],
    [{ policy: { timeout_seconds: 31 } }, "policy.timeout_seconds"],
    [{ policy: { retry_schedule: [1, -1] } }, "policy.retry_schedule.1"],
    [{ policy: { retention_days: 5 } }, "policy.retention_days"],
  ]) {
    expect(await hookline.refuses(422, "PATCH", path, { description: "new", ...fields })).toMatchObject({ field });
  }
  const error = await hookline.refuses(422, "POST", `${path}/rotate-secret`, { overlap_seconds: -1 });
  expect(error.field).toBe("overlap_seconds");
  expect(await read()).toEqual(before);
});

describe("the encryption key", () => {
  test("secrets move to a new key, and a wrong key says so and burns no retries", async () => {
    const custom_headers = { "x-key": "kept" };
    const { project, endpoint, receiver, path } = await hookline.setup({
      respond: () => 500,
      policy: slowRetries,
      custom_headers,
    });
    const callbackSecret = await hookline.api.get("/v1/account/webhooks/signing-secret");
    const message = await hookline.publish(project);
    await hookline.delivery(message, { attempt_count: 1 });

    const job = await receive(() => 500);
    const callback = await hookline.api.post("/v1/callbacks", {
      webhook_url: job.url.replace("//", "//a:b@"),
      body: 1,
    });
    await hookline.skipWait(callback, 1);
    await hookline.delivery(callback, { attempt_count: 2 });

    await hookline.restart({ ENCRYPTION_KEY: `${NEW_KEY},${OLD_KEY}` });
    await hookline.shows("/v1/status", { secrets_on_old_keys: 3 });
    await hookline.sweep();
    // The password of a waiting callback needs the old key until it is delivered.
    await hookline.shows("/v1/status", { secrets_on_old_keys: 1 });
    job.respond = () => 200;
    await hookline.skipWait(callback, 2);
    await hookline.sweep();
    await hookline.shows("/v1/status", { secrets_on_old_keys: 0, problems: [] });

    await hookline.restart({ ENCRYPTION_KEY: WRONG_KEY });
    receiver.respond = () => 200;
    await hookline.advance(DAY);
    await eventually(() => expect(JSON.stringify(hookline.logged("fault"))).toContain("ENCRYPTION_KEY does not list"));
    expect((await hookline.refuses(503, "GET", `${path}/secret`)).code).toBe("service.wrong_encryption_key");
    await hookline.shows("/v1/status", {
      problems: expect.arrayContaining([expect.stringContaining("Wrong encryption key")]),
    });
    const later = await hookline.publish(project);
    await hookline.delivery(later, { status: "pending", attempt_count: 0 });
    expect(receiver.requests).toHaveLength(1);

    await hookline.restart({ ENCRYPTION_KEY: NEW_KEY });
    await hookline.advance(60);
    await hookline.sweep();
    await hookline.delivery(message, { status: "succeeded", attempt_count: 2 });
    await hookline.delivery(later, { status: "succeeded", attempt_count: 1 });
    expect(verifies(receiver.requests[2], endpoint)).toBe(true);
    expect(receiver.requests[2].headers).toMatchObject(custom_headers);
    await hookline.shows("/v1/account/webhooks/signing-secret", callbackSecret);
  });
});
