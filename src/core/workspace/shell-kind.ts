import { existsSync } from "node:fs";
import { win32 } from "node:path";
import { findProgram } from "./process-environment";

const WINDOWS = process.platform === "win32";

/** By its full path, because Windows looks for a bare name in the current folder first. */
export const systemProgram = (name: string): string =>
  win32.join(process.env.SystemRoot ?? "C:/Windows", "System32", name);

const powerShell = (): string =>
  findProgram("pwsh") ?? (WINDOWS ? systemProgram("WindowsPowerShell/v1.0/powershell.exe") : "pwsh");

/** Programs that a terminal profile may start, but that do not run a command line on this machine's own files. */
const NOT_A_SHELL =
  /(^|[\\/])(wsl|tmux|screen|zellij|ssh|nologin|false)(\.exe)?$|[\\/](system32|sysnative|windowsapps)[\\/](bash|ubuntu[\d.]*|debian)\.exe$/i;

/** The shell for the agent's commands: the one in the settings, else that of the user's terminal, else the system's. */
export function chooseShell(setting?: string, terminal = WINDOWS ? undefined : process.env.SHELL): string {
  if (setting?.trim()) return WINDOWS && setting.trim() === "bash" ? (gitBash() ?? "bash") : setting.trim();
  if (terminal && !NOT_A_SHELL.test(terminal)) return terminal;
  return WINDOWS ? powerShell() : "/bin/sh";
}

/** Hooks are written for bash unless they say otherwise, whatever shell the user works in. */
export function hookShell(commandShell: string, wanted?: "bash" | "powershell"): string {
  if (wanted === "powershell") return powerShell();
  if (WINDOWS) return gitBash() ?? powerShell();
  return shellKind(commandShell) === "posix" && !wanted ? commandShell : (findProgram("bash") ?? "/bin/sh");
}

/** The `bash` on the PATH may be WSL's, so Git's is found from where Git is. */
function gitBash(): string | undefined {
  const { CLAUDE_CODE_GIT_BASH_PATH: named, ProgramFiles, LOCALAPPDATA } = process.env;
  const git = findProgram("git");
  const homes = [
    ...(git ? [win32.join(git, "../.."), win32.join(git, "../../..")] : []),
    ...(ProgramFiles ? [win32.join(ProgramFiles, "Git")] : []),
    ...(LOCALAPPDATA ? [win32.join(LOCALAPPDATA, "Programs/Git")] : []),
  ];
  return [named, ...homes.map((home) => win32.join(home, "bin/bash.exe"))].find((path) => path && existsSync(path));
}

/** `posix` shells read a command as bash does. `other` ones, such as fish, only take `-c` like it. */
export function shellKind(shell: string): "posix" | "powershell" | "cmd" | "other" {
  const name = win32.basename(shell.toLowerCase(), ".exe");
  if (name === "cmd") return "cmd";
  if (name === "pwsh" || name === "powershell") return "powershell";
  return /^(ba|da|a|z|m?k)?sh$/.test(name) ? "posix" : "other";
}

/** Left alone, PowerShell writes in the console's code page, draws progress bars, and turns every failure into exit code 1. */
const POWERSHELL_START =
  "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'SilentlyContinue'";
const POWERSHELL_END = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";

/** With `merged`, errors go down the same pipe as output where the shell allows, which keeps their order. */
export function shellArguments(shell: string, command: string, merged: boolean): string[] {
  switch (shellKind(shell)) {
    case "cmd":
      return ["/d", "/s", "/c", `"${command}"`];
    case "powershell":
      // Stock Windows refuses every script, npm.ps1 among them. This holds for the one process, and yields to a group policy.
      return [
        "-NoProfile",
        "-NonInteractive",
        "-ExecutionPolicy",
        "Bypass",
        "-Command",
        `${POWERSHELL_START}; ${command}\n${POWERSHELL_END}`,
      ];
    case "posix": {
      // Node's pipes are sockets, and bash takes a socket on its input for a remote login that needs ~/.bashrc.
      const quiet = /bash(\.exe)?$/i.test(shell) ? ["--norc"] : [];
      return [...quiet, "-c", merged ? `exec 2>&1; ${command}` : command];
    }
    case "other":
      return ["-c", command];
  }
}
