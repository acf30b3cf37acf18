import { Failure } from "../failure.ts";
import type { CloudflareApi } from "./cloudflare-api.ts";

const WORKER_NOT_FOUND = 10007;

/** Whether the deployed Worker has an EMAIL_FROM, as a setting or as a secret, whose value Cloudflare does not show. */
export async function hasDeployedSender(api: CloudflareApi, worker: string) {
  type Settings = { bindings?: { name: string; text?: string }[] };
  const { result, error } = await api.get<Settings>(`/workers/scripts/${worker}/settings`);
  // Taking any other error for "none" would turn a working install's email off.
  if (error && error.code !== WORKER_NOT_FOUND) {
    throw new Failure(`Cannot read the settings of the Worker ${worker}: ${error.message}`);
  }
  return result?.bindings?.some(({ name, text }) => name === "EMAIL_FROM" && text?.trim() !== "") ?? false;
}
