import { existsSync } from "node:fs";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { findProgram } from "../process-environment";
import { runProcess } from "../runner";

/** Long, because a busy machine must not pass for one without a sandbox. */
const PROBE_SECONDS = 60;

export type LinuxPrograms = Record<"bwrap" | "socat" | "nsenter", string>;

/** `problem` says why this machine can have no sandbox. */
export interface Probe {
  problem?: string;
  linux?: LinuxPrograms;
}

/** Tries an empty sandbox: having the programs is not enough, as a container or a policy may deny them the rights. */
export async function probe(): Promise<Probe> {
  if (process.platform === "darwin" && existsSync("/usr/bin/sandbox-exec"))
    return attempt("/usr/bin/sandbox-exec", ["-p", "(version 1)(allow default)", "/usr/bin/true"], {});
  if (process.platform !== "linux") return { problem: t("It needs Linux or macOS.") };
  const [bwrap, socat, nsenter, which] = ["bwrap", "socat", "nsenter", "which"].map((name) => findProgram(name));
  if (!bwrap || !socat || !nsenter || !which) {
    const packages = Object.entries({ bubblewrap: bwrap, socat, "util-linux": nsenter, which });
    return { problem: t("Install {0}.", packages.flatMap(([name, path]) => (path ? [] : name)).join(", ")) };
  }
  const network = ["--unshare-user", "--unshare-net", "--dev-bind", "/", "/"];
  const files = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"];
  // As for a command, the network is entered from outside, and further namespaces are forbidden if bubblewrap can.
  const script = `"$1" ${network.join(" ")} /bin/sh -c 'echo $$; exec sleep ${PROBE_SECONDS}' | {
    read -r pid || exit 1
    case $("$1" --help) in *--disable-userns*) forbid=--disable-userns ;; *) forbid= ;; esac
    "$2" -t "$pid" -U -n --preserve-credentials "$1" ${files.join(" ")} $forbid /bin/sh -c :; code=$?
    kill "$pid"; exit $code; }`;
  return attempt("/bin/sh", ["-c", script, "probe", bwrap, nsenter], { linux: { bwrap, socat, nsenter } });
}

async function attempt(file: string, args: string[], success: Probe): Promise<Probe> {
  const { exitCode, stderr } = await runProcess(file, args, { cwd: "/", timeoutMs: PROBE_SECONDS * 1000 }).catch(
    (error) => ({
      exitCode: 1,
      stderr: messageOf(error),
    }),
  );
  return exitCode === 0
    ? success
    : { problem: t("It cannot start here: {0}", stderr.trim().split("\n")[0] || exitCode) };
}
