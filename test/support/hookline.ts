import { Writable } from "node:stream";
import { expect, vi } from "vitest";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { makeFolder, removeFolder } from "./files.ts";

/** Polls until `check` stops throwing, and gives its result. */
export const eventually = (check, timeout = 20_000) => vi.waitFor(check, { timeout, interval: 20 });

/** Calls the API. A string or bytes are sent as they are, anything else as JSON. */
export function apiClient(url, token, defaultHeaders = {}) {
  async function request(method, path, body, headers = {}) {
    const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(url + path, {
      method,
      // A pooled connection can be closed by workerd just as a busy machine gets round to using it.
      headers: {
        connection: "close",
        ...(token && { authorization: `Bearer ${token}` }),
        ...defaultHeaders,
        ...headers,
      },
      body: isRaw ? body : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  }
  /** These expect success, and give the parsed answer. */
  const succeeding = (method) => async (path, body, headers) => {
    const response = await request(method, path, body, headers);
    expect(response.status, `${method} ${path}: ${response.text.slice(0, 500)}`).toBeLessThan(300);
    return response.body;
  };
  const [get, post, put, patch, del] = ["GET", "POST", "PUT", "PATCH", "DELETE"].map(succeeding);
  return { request, get, post, put, patch, delete: del };
}

/** The real Worker on workerd, as `hookline dev` runs it, except that it sweeps only when `sweep` is called. */
export async function startHookline(options = {}) {
  const state = options.state ?? makeFolder();
  const printed = [];
  const output = new Writable({
    write(chunk, _, done) {
      printed.push(Buffer.from(chunk));
      done();
    },
  });
  const runtime = await startRuntime({ output, ...options, state });
  return {
    ...runtime,
    state,
    api: apiClient(runtime.url, runtime.token),
    as: (token, headers) => apiClient(runtime.url, token, headers),
    output: () => Buffer.concat(printed).toString(),
    async stop() {
      await runtime.stop();
      if (!options.state) removeFolder(state);
    },
  };
}
