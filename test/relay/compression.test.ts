import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { hmacOf } from "../providers/requests.ts";
import { useHookline } from "../support/controlled.ts";
import { relay } from "./senders.ts";

const hookline = useHookline();
const MIB = 1024 * 1024;
const EVENT = '{"type":"alert.raised"}';
const brotli = (body) => brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } });
const padded = (bytes) => `{"padding":"${"x".repeat(bytes)}","type":"alert.raised"}`;

async function compressing(encoding) {
  const source = await relay(hookline, { provider: "hmac" });
  const send = (body, signed) => source.send(body, { "content-encoding": encoding, "x-signature": hmacOf(signed) });
  return { ...source, send, types: async () => (await source.messages()).map(({ type }) => type) };
}

test.each([
  ["gzip", gzipSync],
  ["X-GZip", gzipSync],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["br", brotli],
  ["gzip, br", (body) => brotli(gzipSync(body))],
])("%s is typed, signed before or after, and arrives as it was sent", async (encoding, compress) => {
  const { send, types, receiver } = await compressing(encoding);
  const body = compress(EVENT);
  expect((await send(body, EVENT)).status).toBe(200);
  expect((await send(body, body)).status).toBe(200);
  expect((await send(body, "{}")).status).toBe(401);
  expect(await types()).toEqual(["alert.raised", "alert.raised"]);
  for (const arrived of await receiver.got(2)) {
    expect([arrived.body, arrived.headers["content-encoding"]]).toEqual([body, encoding]);
  }
});

test("a signature over the first part of a gzip file does not vouch for a second", async () => {
  const { send } = await compressing("gzip");
  expect((await send(Buffer.concat([gzipSync(EVENT), gzipSync("{}")]), EVENT)).status).toBe(401);
});

test.each([
  ["gzip", gzipSync],
  ["br", brotli],
])("%s is inflated up to a limit, which is lower until the request is verified", async (encoding, compress) => {
  const { send, types } = await compressing(encoding);
  const [large, bomb] = [24, 200].map((size) => compress(padded(size * MIB)));
  expect((await send(compress(padded(7 * MIB)), padded(7 * MIB))).status).toBe(200);
  expect((await send(large, large)).status).toBe(200);
  expect((await send(bomb, bomb)).status).toBe(200);
  expect(await types()).toEqual(["unknown", "alert.raised", "alert.raised"]);
  expect((await send(bomb, "{}")).status).toBe(413);
  expect((await send(large, padded(24 * MIB))).status).toBe(413);
});

test.each([
  ["latin1", "iso-8859-1"],
  ["utf16le", "utf-16"],
])("a type is read from %s", async (encoding, charset) => {
  const { send, messages } = await relay(hookline, { provider: "none", secret: undefined });
  await send(Buffer.from('{"type":"café"}', encoding), { "content-type": `application/json; charset=${charset}` });
  expect(await messages()).toMatchObject([{ type: "café" }]);
});
