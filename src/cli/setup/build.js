import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * One folder of `dist`, built from the folder of `src` with the same name.
 * @typedef {object} Part
 * @property {string} name
 * @property {string} entry The file in its source folder that the build starts from.
 * @property {(root: string, entry: string, outdir: string) => Promise<unknown>} build
 */

/** @type {Part} */
export const cli = {
  name: "cli",
  entry: "main.ts",
  // Splitting keeps each command's dependencies unloaded until it runs.
  build: (_root, entry, outdir) => bundle(entry, { outdir, splitting: true, chunkNames: "chunks/[name]-[hash]" }),
};

/** @type {Part} */
export const client = {
  name: "client",
  entry: "index.ts",
  async build(root, entry, outdir) {
    await bundle(entry, { outdir, platform: "neutral" });
    const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", dirname(entry)];
    runTool(root, "typescript/bin/tsc", ["-p", dirname(entry), ...flags, "--outDir", outdir]);
  },
};

/** @type {Part} */
export const dashboard = {
  name: "dashboard",
  entry: "vite.config.ts",
  build: async (root, entry, outdir) =>
    runTool(root, "vite/bin/vite.js", ["build", "--config", entry, "--outDir", outdir, "--logLevel", "error"]),
};

/**
 * Builds a part if its sources have changed, or in any case when `clean`.
 * @param {string} root
 * @param {Part} part
 * @param {boolean} clean
 */
export async function build(root, part, clean) {
  const entry = join(root, "src", part.name, part.entry);
  const target = join(root, "dist", part.name);
  const stamp = `${target}.stamp`;
  const sources = fingerprint(root, part);
  const fresh = existsSync(target) && existsSync(stamp) && readFileSync(stamp, "utf8") === sources;
  if (fresh && !clean) return;

  const staging = `${target}.staging`;
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  if (existsSync(entry)) await part.build(root, entry, staging);
  if (clean) rmSync(target, { recursive: true, force: true });
  moveFiles(staging, target);
  writeFileSync(stamp, sources);
}

/**
 * Another process may be reading `to`. So each file arrives whole, old chunks stay, and the entry files
 * at the top come after the chunks they name.
 * @param {string} from
 * @param {string} to
 */
function moveFiles(from, to) {
  mkdirSync(to, { recursive: true });
  for (const file of filesIn(from).sort((a, b) => dirname(b).length - dirname(a).length)) {
    mkdirSync(dirname(join(to, file)), { recursive: true });
    renameSync(join(from, file), join(to, file));
  }
  rmSync(from, { recursive: true });
}

/**
 * @param {string} root
 * @param {Part} part
 */
function fingerprint(root, part) {
  const hash = createHash("sha256").update(readFileSync(join(root, "package-lock.json")));
  for (const folder of [part.name, client.name].map((name) => join(root, "src", name))) {
    for (const file of filesIn(folder).sort()) hash.update(file).update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex");
}

/** @param {string} folder */
function filesIn(folder) {
  if (!existsSync(folder)) return [];
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
}

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options) {
  const esbuild = await import("esbuild");
  const defaults = /** @type {const} */ ({ bundle: true, format: "esm", platform: "node", packages: "external" });
  await esbuild.build({ ...defaults, entryPoints: [entry], target: "node20", logLevel: "silent", ...options });
}

/**
 * @param {string} root
 * @param {string} script
 * @param {string[]} args
 */
function runTool(root, script, args) {
  execFileSync(process.execPath, [join(root, "node_modules", script), ...args], { cwd: root, stdio: ["ignore", 2, 2] });
}
