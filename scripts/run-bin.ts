import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../esbuild.mjs";

/** Runs an installed package's command through Node itself, which needs no shell on Windows. True if it succeeds. */
export function runBin(name: string, args: string[], options: { bin?: string; env?: NodeJS.ProcessEnv } = {}): boolean {
  const folder = join(ROOT, "node_modules", name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const script = options.bin ? bin[options.bin] : Object.values(bin)[0];
  const env = { ...process.env, ...options.env };
  return (
    spawnSync(process.execPath, [join(folder, script), ...args], { cwd: ROOT, env, stdio: "inherit" }).status === 0
  );
}
