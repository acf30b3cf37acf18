import { build } from "esbuild";
import { Failure } from "../failure.ts";

/** Bundles a Worker in memory, resolving imports as wrangler does. */
export async function bundleWorker(entry: string) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    loader: { ".sql": "text", ".txt": "text", ".html": "text" },
    logLevel: "silent",
  }).catch((error: Error) => {
    throw new Failure(`The Worker could not be built. ${error.message}`);
  });
  return outputFiles.map((file) => file.text).join("");
}
