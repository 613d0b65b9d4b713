// The entry of every npm script that has to work on a fresh clone. It imports nothing that needs installing.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** @type {Record<string, string>} */
const TASKS = {
  start: "scripts/start.ts",
  test: "scripts/test.ts",
  package: "scripts/package.ts",
  prepare: "scripts/prepare.ts",
  bench: "bench/main.ts",
  stress: "test/stress/main.ts",
  llama: "scripts/test-llama.ts",
};

/** Whether every package is there, in the exact version that package.json names. */
function installed() {
  const read = (/** @type {string} */ folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { dependencies, devDependencies } = read(ROOT);
  return Object.entries({ ...dependencies, ...devDependencies }).every(([name, version]) => {
    const folder = join(ROOT, "node_modules", name);
    return existsSync(join(folder, "package.json")) && read(folder).version === version;
  });
}

const [task = "", ...args] = process.argv.slice(2);
const entry = TASKS[task];
if (!entry) {
  console.error(`Usage: node scripts/run.mjs ${Object.keys(TASKS).join("|")} [arguments]`);
  process.exit(2);
}
if (!installed()) {
  console.log("Installing npm packages");
  // When npm installs us globally from git, it passes --global down and so installs nothing here.
  const command = "npm ci --include=dev --global=false --ignore-scripts --no-audit --no-fund";
  const { status } = spawnSync(command, { cwd: ROOT, stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

// In this process, so that a signal sent to it reaches the task, which can then stop what it started.
process.chdir(ROOT);
process.argv = [process.execPath, join(ROOT, entry), ...args];
(await import("tsx/esm/api")).register();
(await import("tsx/cjs/api")).register();
createRequire(import.meta.url)(join(ROOT, entry));
