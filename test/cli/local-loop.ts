import { Webhook } from "standardwebhooks";
import { expect } from "vitest";
import { eventually } from "../support/hookline.ts";
import { launch } from "../support/process.ts";
import { receive } from "../support/receive.ts";

/** Beside a `hookline dev` that runs in `cwd`, and with no address or token: relays a Stripe sample to a receiver. */
export async function expectLocalLoop(hookline, cwd) {
  const start = (...args) => launch([...hookline, ...args], { cwd });
  async function run(...args) {
    const { code, output } = await start(...args).ended;
    expect(code, output).toBe(0);
  }
  const receiver = await receive();

  await run("projects", "create", "shop");
  await run("sources", "create", "stripe", "--project", "shop", "--secret", "whsec_fromStripe");
  const listening = start("listen", "--project", "shop", "--forward-to", `${receiver.url}/hook`);
  const [, secret] = await listening.printed(/Signing secret +(\S+)\n/);
  await run("trigger", "stripe", "invoice.paid");

  await eventually(() => expect(receiver.at("/hook")).toHaveLength(1));
  const [{ text, headers }] = receiver.requests;
  expect(new Webhook(secret).verify(text, headers)).toMatchObject({ object: "event", type: "invoice.paid" });
  await listening.printed(/200 {2}msg_\w+ {2}invoice\.paid/);
}
