import { once } from "node:events";
import { Agent, request } from "node:http";

const PIECE = 64 * 1024;

/**
 * Posts a body with or without `Content-Length`. Like most clients, it sends all of it before it looks at the answer,
 * and fails if the connection breaks first. With `unfinished`, it holds the request open after these bytes instead.
 */
export async function upload(url, token, text, { framing, unfinished = false, length = Buffer.byteLength(text) }) {
  const headers = {
    authorization: `Bearer ${token}`,
    ...(framing === "Content-Length" && { "content-length": length }),
  };
  const agent = new Agent({ keepAlive: true });
  const outgoing = request(url, { method: "POST", headers, agent });
  const bytes = Buffer.from(text);
  outgoing.flushHeaders();
  for (let at = 0; at < bytes.length; at += PIECE) outgoing.write(bytes.subarray(at, at + PIECE));
  const [[response]] = await Promise.all([once(outgoing, "response"), unfinished || once(outgoing.end(), "finish")]);
  const answer = Buffer.concat(await response.toArray()).toString();
  agent.destroy();
  return { status: response.statusCode, body: JSON.parse(answer || "{}") };
}
