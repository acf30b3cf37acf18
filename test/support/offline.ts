import { Response } from "miniflare";
import { startHookline } from "./hookline.ts";

/**
 * Hookline with every outgoing request handed to `respond` in this process, so that no URL is ever contacted.
 * `respond(request)` gives a status, or a status and a body.
 */
export async function startOffline({ respond = () => 200, ...options } = {}) {
  const sent = [];
  async function outboundService(outgoing) {
    const headers = Object.fromEntries(outgoing.headers);
    const request = { url: outgoing.url, headers, id: headers["webhook-id"], text: await outgoing.text() };
    sent.push(request);
    const [status, body] = [respond(request)].flat();
    return new Response(body, { status });
  }
  const hookline = await startHookline({ ...options, overrides: { ...options.overrides, outboundService } });
  return { ...hookline, sent };
}
