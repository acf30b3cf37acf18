import { expect, onTestFinished } from "vitest";
import { eventually } from "./hookline.ts";
import { startReceiver } from "./receiver.ts";

/** A receiver that stops with the test. */
export async function receive(respond?, port?) {
  const receiver = await startReceiver(respond, port);
  onTestFinished(() => receiver.stop());
  /** Waits until exactly `count` requests have come, and gives them. */
  const got = (count, timeout?) => eventually(() => expect(receiver.requests.length).toBe(count), timeout);
  return Object.assign(receiver, { got: (count, timeout?) => got(count, timeout).then(() => receiver.requests) });
}
