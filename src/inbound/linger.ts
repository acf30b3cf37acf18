import { SECOND } from "../core/clock.ts";
import type { Context } from "../services/context.ts";
import { pause } from "../services/pause.ts";

const LINGER_MS = SECOND;

/**
 * Sends the whole response at once, but ends it a moment later. Closing on a client that is still uploading resets the
 * connection, and the client would see that reset instead of the refusal. Only for an upload too large to have ended:
 * a client that has finished would reuse the connection, and lose its next request.
 */
export async function linger(context: Context, response: Response): Promise<Response> {
  const bytes = await response.bytes();
  const { readable, writable } = new FixedLengthStream(bytes.length);
  const writer = writable.getWriter();
  const sending = async () => {
    await writer.write(bytes);
    await pause(context.clock, LINGER_MS);
    await writer.close();
  };
  // It fails when the client has read the refusal and gone.
  context.waitUntil(sending().catch(() => {}));
  return new Response(readable, response);
}
