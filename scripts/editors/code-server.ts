import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "./find-program";
import { CACHE, type Profile } from "./profile";

const PACKAGE = "code-server=4.114.0";
const PREFIX = join(CACHE, "code-server");
const SERVE = [
  ...["--bind-addr", "127.0.0.1:0", "--auth", "none"],
  ...["--disable-telemetry", "--disable-update-check", "--disable-proxy", "--ignore-last-opened"],
];

export interface CodeServer {
  /** Opens the workspace. */
  url: string;
  log(): string;
  stop(): Promise<void>;
}

/** The command that runs code-server, which is installed from conda-forge if need be. */
export function ensureCodeServer(): [program: string, ...args: string[]] {
  // conda's own launcher splits arguments at spaces, and takes `node` from PATH.
  const entry = join(PREFIX, "share/code-server/out/node/entry.js");
  if (!existsSync(entry)) {
    const conda = findProgram("micromamba", "mamba", "conda");
    if (!conda) {
      const own = findProgram("code-server");
      if (own) return [own];
      throw new Error("Install code-server, or micromamba (https://mamba.readthedocs.io) so that it can be fetched.");
    }
    console.log(`Installing ${PACKAGE} in ${PREFIX}`);
    rmSync(PREFIX, { recursive: true, force: true });
    const args = [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      PREFIX,
      "--override-channels",
      "-c",
      "conda-forge",
      PACKAGE,
    ];
    execFileSync(conda, args, { stdio: "inherit" });
  }
  return [join(PREFIX, "bin/node"), entry];
}

/** Serves `workspace` on a free loopback port. `env` is the whole environment of the editor. */
export async function startCodeServer(options: {
  profile: Profile;
  workspace?: string;
  extensions: string[];
  env: NodeJS.ProcessEnv;
}): Promise<CodeServer> {
  const { profile, workspace, extensions } = options;
  const [program, ...entry] = ensureCodeServer();
  const base = [...entry, ...profile.args, "--config", join(profile.folder, "code-server.yaml")];
  // The sample project and the tests need a `node`, and code-server comes with one.
  const env = { ...options.env, PATH: `${options.env.PATH}:${dirname(program)}`, EXTENSIONS_GALLERY: "{}" };
  if (extensions.length > 0)
    execFileSync(program, [...base, ...extensions.flatMap((vsix) => ["--install-extension", vsix])], { env });

  // In a process group of its own, so that its extension hosts end with it.
  const child = spawn(program, [...base, ...SERVE], { env, detached: true, stdio: "pipe" });
  const exited = once(child, "exit");
  const kill = () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  };
  process.once("exit", kill);

  let log = "";
  const address = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (data) => {
        log += data;
        const [, listening] = /HTTP server listening on (http:\S+)\s/.exec(log) ?? [];
        if (listening) resolve(listening);
      });
    exited.then(() => reject(new Error(`code-server did not start:\n${log}`)), reject);
  });
  return {
    url: `${address}?${new URLSearchParams(workspace ? { folder: workspace } : { ew: "true" })}`,
    log: () => log,
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}
