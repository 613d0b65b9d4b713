// Loaded with the first sandboxed command. It uses the runtime's parts and not its manager, which is one for the whole
// process, takes over the host's signals, and gives each command a loopback that no other can reach.
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import {
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { generateProxyEnvVars } from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { TaskQueue } from "../../base/async";
import { PlainError } from "../../base/errors";
import { settlesWithin } from "../process-wait";
import { type ProcessOptions, type RunningProcess, startProcess } from "../runner";
import { LinuxNetwork, PROXY_PORT } from "./linux-network";
import { type Paths, realPaths, SandboxPaths, type SandboxRules } from "./paths";
import type { LinuxPrograms } from "./probe";
import { type Gate, NOT_PROXIED, startProxy } from "./proxy";
import { fitForGit, npmWithoutTokens, registryHosts } from "./tool-support";

/** A file or socket that is to be hidden can vanish while the sandbox is being set up, which fails it. */
const MAX_ATTEMPTS = 3;
const MAX_SETUP_MS = 20_000;
/** Where services listen, such as Docker, the desktop and WSL's link to Windows. They would act for a command. */
const SERVICE_FOLDERS = ["/run", "/var/run", "/tmp/.X11-unix", "/mnt/wslg", "/mnt/wsl"];
/** NixOS keeps its programs among them. */
const SYSTEM_FOLDERS = ["/run/current-system", "/run/opengl-driver", "/run/wrappers"];

export type Launch = [file: string, args: string[], options: ProcessOptions];

interface Platform {
  prepare?(): Promise<void>;
  start(line: string, paths: Paths, options: ProcessOptions): Promise<RunningProcess>;
  close(): void | Promise<void>;
}

/** What one chat's sandboxed commands share. */
export async function openConfinement(roots: string[], programs: LinuxPrograms | undefined, ask: Gate) {
  const registries = registryHosts().map((host) => host.replace(/^127\.0\.0\.1:/, "localhost:"));
  const gate: Gate = async (host) => registries.includes(host) || ask(host);
  // Not in the system's temporary folder, whose path on macOS leaves too little room for a socket's name.
  const [temporary = "/tmp"] = realPaths(["/tmp"]);
  const folder = mkdtempSync(join(temporary, "carryover-"));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true });
  const platform = await (programs ? linux(programs, folder, gate) : macOS(roots, folder, gate)).catch((error) => {
    removeFolder();
    throw error;
  });
  const workspacePaths = new SandboxPaths(roots);
  return {
    async start([file, args, options]: Launch, rules: SandboxRules, signal: AbortSignal) {
      const text = args.join(" ");
      const line = `printf '\\0' >&2; read -r _ && exec ${quote([file, ...args])} </dev/null`;
      const guardedNow = async () => (await workspacePaths.now("", rules)).guarded;
      for (let attempt = 1; ; attempt++) {
        const [, found] = await Promise.all([platform.prepare?.(), workspacePaths.now(text, rules)]);
        const forGit = found.hiddenInside.length > 0 && /\bgit\b/.test(text);
        const { paths, env } = forGit ? await fitForGit(text, found, roots, folder, signal) : { paths: found, env: {} };
        signal.throwIfAborted();
        const variables = { ...options.env, ...env, ...npmWithoutTokens(folder), NODE_USE_ENV_PROXY: "1" };
        const process = await platform.start(line, paths, { ...options, env: variables, input: { open: true } });
        const failure = await failureToStand(process, signal);
        if (failure === undefined) return { process, paths, guardedNow, begin: () => void process.stdin?.end("\n") };
        if (attempt === MAX_ATTEMPTS) throw new PlainError(failure);
      }
    },
    async close(): Promise<void> {
      await platform.close();
      workspacePaths.close();
      removeFolder();
    },
  };
}

/** The command waits until the sandbox has said that it stands, so that a failure to set it up is not taken for its own. */
async function failureToStand(process: RunningProcess, signal: AbortSignal): Promise<string | undefined> {
  const standing = Promise.withResolvers<void>();
  let said = "";
  const listen = (bytes: Buffer) => {
    said += bytes;
    if (said.endsWith("\0")) standing.resolve();
  };
  process.stderr.on("data", listen);
  await settlesWithin(Promise.race([standing.promise, process.exited]), MAX_SETUP_MS, signal);
  process.stderr.off("data", listen);
  if (said.endsWith("\0") && !signal.aborted) return undefined;
  await process.stop();
  signal.throwIfAborted();
  return said.trim() || "It did not come up.";
}

async function linux(programs: LinuxPrograms, folder: string, gate: Gate): Promise<Platform> {
  let network = await LinuxNetwork.open(programs, folder, gate);
  const proxy = generateProxyEnvVars(PROXY_PORT, undefined, undefined, undefined, true).map((pair) => pair.split("="));
  return {
    async prepare() {
      if (!network.alive) network = await network.close().then(() => LinuxNetwork.open(programs, folder, gate));
      await network.update();
    },
    async start(command, paths, options) {
      const line = await bubblewrapLine(programs, command, paths, folder);
      const env = { ...options.env, ...Object.fromEntries(proxy), ...NOT_PROXIED };
      try {
        const process = startProcess(...network.enter("/bin/sh", ["-c", `exec ${line}`]), { ...options, env });
        void process.gone.then(() => cleanupBwrapMountPoints());
        network.followWhile(process.gone);
        return process;
      } catch (error) {
        cleanupBwrapMountPoints();
        throw error;
      }
    },
    close: () => network.close(),
  };
}

async function bubblewrapLine(programs: LinuxPrograms, command: string, paths: Paths, folder: string): Promise<string> {
  // A home folder inside a temporary one, as in some containers, is not for that reason writable.
  const [home = ""] = realPaths([homedir()]);
  const around = paths.writable.findLastIndex((path) => home.startsWith(`${path}/`));
  const homeReadOnly =
    around >= 0 && /^(\/var)?\/tmp$/.test(paths.writable[around] ?? "") && !paths.writable.includes(home);
  const line = await withoutCurrentFolder(() =>
    wrapCommandWithSandboxLinux({
      command,
      needsNetworkRestriction: false,
      // Compilers and test runners talk to their own children through sockets, so only the host's are hidden.
      allowAllUnixSockets: true,
      readConfig: {
        denyOnly: [...paths.hidden, ...realPaths([...SERVICE_FOLDERS, ...hostSockets(folder)])],
        allowWithinDeny: SYSTEM_FOLDERS,
      },
      writeConfig: {
        allowOnly: homeReadOnly ? paths.writable.toSpliced(around + 1, 0, home) : paths.writable,
        // We write into our own folder from outside, so a command must not plant links there.
        denyWithinAllow: [...paths.readOnly, folder],
      },
      // The paths are known already, so its own search is given no program to run.
      ripgrepConfig: { command: "" },
      bwrapPath: programs.bwrap,
      binShell: "/bin/sh",
    }),
  );
  // The runner does both jobs. With these flags a stop would give no time to clean up, and `server &` would die at once.
  const supervised = line.replace(" --new-session --die-with-parent ", " ");
  const bind = (flag: string) => ` ${flag} ${quote([home, home])} `;
  return homeReadOnly ? supervised.replace(bind("--bind"), () => bind("--ro-bind")) : supervised;
}

const wrapping = new TaskQueue();

/**
 * The runtime guards a list of its own in the current folder, by leaving a device in place of each file that is
 * missing. Those would show in the user's project, and break `git add`. `work` waits for no I/O, so no
 * other event is handled meanwhile.
 */
const withoutCurrentFolder = (work: () => string | Promise<string>): Promise<string> =>
  wrapping.run(async () => {
    const { cwd } = process;
    process.cwd = () => "/dev/null";
    try {
      return await work();
    } finally {
      process.cwd = cwd;
    }
  });

const hostSockets = (own: string): string[] =>
  [...readFileSync("/proc/net/unix", "utf8").matchAll(/ \d+ (\/.*)$/gm)]
    .map(([, path = ""]) => path)
    .filter((path) => !path.startsWith(`${own}/`));

async function macOS(roots: string[], folder: string, gate: Gate): Promise<Platform> {
  const token = randomBytes(16).toString("hex");
  const proxy = await startProxy(gate, { port: 0, host: "127.0.0.1" }, token);
  const temporary = `${folder}-tmp`;
  mkdirSync(temporary, { mode: 0o700 });
  const variables = Object.entries({ TMPDIR: temporary, ...NOT_PROXIED }).map((pair) => pair.join("="));
  return {
    async start(command, paths, options) {
      const line = await withoutCurrentFolder(() =>
        wrapCommandWithSandboxMacOS({
          command: `export ${quote(variables)}; ${command}`,
          needsNetworkRestriction: true,
          httpProxyPort: proxy.port,
          proxyAuthToken: token,
          allowLocalBinding: true,
          allowUnixSockets: [temporary, ...roots],
          allowPty: true,
          readConfig: { denyOnly: [] },
          // Taken literally, whereas `denyOnly` would read app/[id] as a pattern.
          degradeToDenyPaths: paths.hidden,
          writeConfig: { allowOnly: paths.writable, denyWithinAllow: [...paths.readOnly, ...paths.absent, folder] },
          binShell: "/bin/sh",
        }),
      );
      return startProcess("/bin/sh", ["-c", line], options);
    },
    close() {
      proxy.close();
      rmSync(temporary, { recursive: true, force: true });
    },
  };
}
