import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Installs the locked dependencies unless they are all there.
 * @param {string} root
 */
export function installMissing(root) {
  if (isInstalled(root)) return;
  console.error("Installing dependencies…");
  // No dependency needs its install script, and our own `prepare` would wait for the lock we hold.
  const command = "npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error("npm could not install the dependencies.");
}

/** @param {string} root */
function isInstalled(root) {
  // npm writes this record last, so an interrupted install has none.
  const record = join(root, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockfile) {
  return JSON.parse(readFileSync(lockfile, "utf8")).packages;
}
