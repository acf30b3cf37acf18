import { Failure } from "../failure.ts";
import type { Wrangler } from "./wrangler.ts";

const TIMEOUT_MS = 30_000;

/** Cloudflare's answer, with the first of its errors if it refused. */
export type Answer<Result> = { result?: Result; error?: { code?: number; message: string } };

export interface CloudflareApi {
  accountId: string;
  /** Reads a path below the account's. */
  get<Result>(path: string): Promise<Answer<Result>>;
}

/** Reads what wrangler has no command for, with wrangler's login and in the account that wrangler chose. */
export async function connectToCloudflare(wrangler: Wrangler): Promise<CloudflareApi> {
  // Wrangler takes the account from its configuration, the environment or a remembered choice, and names it only here.
  const trace = await wrangler.readPrivately("debug", "d1", "list");
  const [, accountUrl, accountId] = /API REQUEST: GET (\S+\/accounts\/([^/\s]+))\/d1\//.exec(trace) ?? [];
  if (!accountUrl || !accountId) throw new Failure("Wrangler did not say which account it uses.");
  const { token, key, email } = JSON.parse(await wrangler.readPrivately("log", "auth", "token", "--json"));
  const headers: Record<string, string> = token
    ? { authorization: `Bearer ${token}` }
    : { "x-auth-key": key, "x-auth-email": email };

  async function get<Result>(path: string): Promise<Answer<Result>> {
    try {
      const response = await fetch(accountUrl + path, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      const { result, errors } = (await response.json()) as { result?: Result; errors?: Answer<Result>["error"][] };
      return response.ok ? { result } : { error: errors?.[0] ?? { message: `HTTP ${response.status}` } };
    } catch (error) {
      return { error: { message: String((error as Error).cause ?? error) } };
    }
  }
  return { accountId, get };
}
