import { setTimeout } from "node:timers/promises";
import { Failure } from "../failure.ts";

/** The Worker's address among the targets wrangler reports, which also name schedules, queues and route patterns. */
export function addressAmong(targets: string[]) {
  const domain = targets.map((target) => /^(\S+) \(custom domain/.exec(target)?.[1]).find(Boolean);
  return domain ? `https://${domain}` : targets.find((target) => target.startsWith("https://"));
}

/** Waits for `/health` to answer 200. A new name can take a minute to resolve. */
export async function awaitHealth(address: string, seconds: number) {
  const url = new URL("/health", address);
  const signal = AbortSignal.timeout(seconds * 1000);
  let problem = "no answer";
  while (!signal.aborted) {
    try {
      const response = await fetch(url, { signal, redirect: "manual" });
      await response.body?.cancel();
      if (response.ok) return;
      problem = `status ${response.status}`;
    } catch (error) {
      if (!signal.aborted) problem = String((error as Error).cause ?? error);
    }
    await setTimeout(1000, undefined, { signal }).catch(() => {});
  }
  throw new Failure(`The Worker was uploaded, but ${url} is not healthy (${problem}). \`wrangler tail\` may show why.`);
}
