import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { WorkerOptions } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { type Config, configuredPath } from "../config.ts";
import { mailWorker } from "./mail.ts";

/** Miniflare's options for the configured Worker, less its code, and the Workers that stand in for some bindings. */
export function configuredWorkers(config: Config, state: string, output: NodeJS.WritableStream) {
  const overrides = config.assets ? { assets: { directory: copyAssets(config, state) } } : {};
  const derived = unstable_getMiniflareWorkerOptions(config, undefined, { overrides });
  const { assets, email: _, ...options } = derived.workerOptions as WorkerOptions;
  const serviceBindings = { ...options.serviceBindings };

  const mail = mailWorker(join(state, "emails"), output);
  const helpers: WorkerOptions[] = [mail];
  for (const { name } of config.send_email) serviceBindings[name] = { name: mail.name, entrypoint: "Mailer" };

  // Miniflare puts two more Workers in front of one that has assets, so another Worker holds them.
  if (assets?.binding) {
    const name = "local-assets";
    const { compatibilityDate } = options;
    const { directory, assetConfig } = assets;
    helpers.push({
      name,
      modules: true,
      script: "export default {}",
      compatibilityDate,
      assets: { directory, assetConfig },
    });
    serviceBindings[assets.binding] = name;
  }

  const main = {
    ...options,
    name: config.name,
    serviceBindings,
    // Stored by binding, so that adding a deployment's `database_id` to the file does not hide local data.
    d1Databases: Object.fromEntries(config.d1_databases.map(({ binding }) => [binding, binding])),
    // Otherwise every outgoing request passes through one more Worker.
    stripCfConnectingIp: false,
  };
  return { main, helpers };
}

/** The runtime lists its assets once, so it gets a copy that a later build cannot change. */
function copyAssets(config: Config, state: string) {
  const source = configuredPath(config, config.assets?.directory ?? "");
  const copy = join(state, "data", "assets");
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(copy, { recursive: true });
  if (existsSync(source)) cpSync(source, copy, { recursive: true });
  return copy;
}
