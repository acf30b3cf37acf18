import { setTimeout } from "node:timers/promises";
import { Failure } from "../failure.ts";
import { plain } from "../terminal.ts";

/** The Worker's address among the targets wrangler reports, which also name schedules, queues and route patterns. */
export function addressAmong(targets: string[]) {
  const domain = targets.map((target) => /^(\S+) \(custom domain/.exec(target)?.[1]).find(Boolean);
  return domain ? `https://${domain}` : targets.find((target) => target.startsWith("https://"));
}

/** What is wrong with an answer from `/health`, if anything. */
async function problemWith(response: Response, deploymentId: string) {
  const body = (await response.json().catch(() => null)) as {
    problems?: string[];
    error?: { message?: string };
  } | null;
  const isOurs = response.headers.get("hookline-deployment") === deploymentId;
  if (response.ok) return isOurs ? undefined : "an earlier deployment, or something else, answers there";
  const cause = isOurs ? body?.problems?.join(" ") : body?.error?.message;
  return `status ${response.status}${cause ? `: ${plain(cause)}` : ""}`;
}

/** Waits for the upload with this id to be healthy. A new name can take a minute to resolve, and new code to spread. */
export async function awaitHealth(address: string, seconds: number, deploymentId: string) {
  const url = new URL("/health", address);
  const signal = AbortSignal.timeout(seconds * 1000);
  let problem = "no answer";
  while (!signal.aborted) {
    try {
      const found = await problemWith(await fetch(url, { signal, redirect: "manual" }), deploymentId);
      if (!found) return;
      problem = found;
    } catch (error) {
      if (!signal.aborted) problem = String((error as Error).cause ?? error);
    }
    await setTimeout(1000, undefined, { signal }).catch(() => {});
  }
  throw new Failure(`The Worker was uploaded, but ${url} is not healthy (${problem}). \`wrangler tail\` may show why.`);
}
