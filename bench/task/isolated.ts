import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { MatchOptions, Result } from "./match";

/** Arguments of `unshare` that run a command in a network namespace with nothing but loopback. */
const LOOPBACK_ONLY = [process.getuid?.() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

export const canIsolate = (): boolean => spawnSync("unshare", [...LOOPBACK_ONLY, "true"]).status === 0;

/** Plays a match in a fresh process with a clean environment. A peer gets no network but loopback. */
export async function playIsolated(options: MatchOptions): Promise<Result> {
  const script = ["--import", "tsx", join(__dirname, "play.ts"), JSON.stringify(options)];
  const [command, args] =
    options.agent === "carryover"
      ? [process.execPath, script]
      : ["unshare", [...LOOPBACK_ONLY, process.execPath, ...script]];
  const { PATH, PEERS_DIR } = process.env;
  const { stdout } = await promisify(execFile)(command, args, { env: { PATH, PEERS_DIR } });
  return JSON.parse(stdout);
}
