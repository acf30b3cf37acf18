import { SECOND, within } from "../core/clock.ts";
import { MIB } from "../core/limits.ts";
import type { UploadDependencies } from "./request-body.ts";

const MOST_BYTES = 64 * MIB;
const MOST_MS = 10 * SECOND;

async function discard(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  for (let size = 0; size < MOST_BYTES; ) {
    const { done, value } = await reader.read();
    if (done) return;
    size += value.length;
  }
}

/**
 * The runtime drops a connection whose request is unread when its answer ends, and a client that is still sending then
 * sees a broken pipe instead of the refusal. So a refusal goes out at once, whole, but ends only after the upload.
 */
export function outlastUpload(
  { clock, uploads }: UploadDependencies,
  request: Request,
  response: Response,
): Response | Promise<Response> {
  const { body } = request;
  if (response.status < 400 || !body || body.locked) return response;
  return response.bytes().then((bytes) => {
    const { readable, writable } = new FixedLengthStream(bytes.length);
    const writer = writable.getWriter();
    // It holds no bytes, but counts among the uploads that are open, of which an isolate keeps only so many.
    const upload = uploads.open("inbound", "refused", 0, true);
    const discarding = Promise.race([discard(body.getReader()), upload.cutOff.promise]);
    void Promise.allSettled([writer.write(bytes), within(clock, MOST_MS, discarding)])
      .finally(() => uploads.close(upload))
      .then(() => writer.close())
      .catch(() => {});
    return new Response(readable, response);
  });
}
