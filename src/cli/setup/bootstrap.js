// Makes a checkout ready to run. This folder is plain JavaScript with no dependency, since it runs before any is installed.
//
//   bootstrap.js            install what is missing and build what is stale
//   bootstrap.js --package  build everything that ships, afresh
//   bootstrap.js ARGS…      the first, then run `hookline ARGS…`
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build, cli, client, dashboard } from "./build.js";
import { installMissing } from "./install.js";
import { tryLock } from "./lock.js";
import "./npm-signals.js";

const rootUrl = new URL("../../../", import.meta.url);
const root = fileURLToPath(rootUrl);
const [command] = process.argv.slice(2);
const packaging = command === "--package";

async function prepare() {
  // When packaging, npm has done the installing and is waiting for us.
  if (!packaging) installMissing(root);
  await build(root, cli, packaging);
  if (packaging) await build(root, client, true);
  await build(root, dashboard, packaging).catch((error) => {
    if (packaging || command === "deploy") throw error;
    console.error("The dashboard could not be built. The API works without it.");
  });
}

// Not the root itself, which someone may be using as a state directory.
const lockedFolder = fileURLToPath(new URL(".", import.meta.url));
let release = await tryLock(lockedFolder);
while (!release) release = await setTimeout(100).then(() => tryLock(lockedFolder));
try {
  await prepare();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
release();

if (command && !packaging) await import(new URL("dist/cli/main.js", rootUrl).href);
