import { win32 } from "node:path";

/** By its full path, because Windows looks for a bare name in the current folder first. */
export const systemProgram = (name: string): string =>
  win32.join(process.env.SystemRoot ?? "C:/Windows", "System32", name);

export const defaultShell = (): string =>
  process.platform === "win32"
    ? systemProgram("WindowsPowerShell/v1.0/powershell.exe")
    : process.env.SHELL || "/bin/sh";

/** `posix` shells read a command as bash does. `other` ones, such as fish, only take `-c` like it. */
export function shellKind(shell: string): "posix" | "powershell" | "cmd" | "other" {
  const name = win32.basename(shell.toLowerCase(), ".exe");
  if (name === "cmd") return "cmd";
  if (name === "pwsh" || name === "powershell") return "powershell";
  return /^(ba|da|a|z|m?k)?sh$/.test(name) ? "posix" : "other";
}

/** With `merged`, errors go down the same pipe as output where the shell allows, which keeps their order. */
export function shellArguments(shell: string, command: string, merged: boolean): string[] {
  switch (shellKind(shell)) {
    case "cmd":
      return ["/d", "/s", "/c", `"${command}"`];
    case "powershell":
      // Left alone, PowerShell writes in the console's code page and turns every failure into exit code 1.
      return [
        "-NoProfile",
        "-NonInteractive",
        "-Command",
        `[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); ${command}\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }`,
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
