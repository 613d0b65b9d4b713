import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import { findProgram } from "./find-program";
import { CACHE, type Launch } from "./profile";

const MAC_CODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";

/** Under WSL and SSH, `code` steers an editor on another system, which would not use our profile. */
export const hasDisplay = (env = process.env): boolean =>
  !env.WSL_DISTRO_NAME &&
  !env.SSH_CONNECTION &&
  (process.platform !== "linux" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY));

export async function openInstalled(launch: Launch): Promise<void> {
  const code = findProgram("code", "code-insiders") ?? (existsSync(MAC_CODE) ? MAC_CODE : undefined);
  if (!code || realpathSync(code).includes("remote-cli")) throw new Error("`code` is not on PATH.");
  await open(code, [], launch);
}

export async function openDownloaded(launch: Launch): Promise<void> {
  const executable = await downloadAndUnzipVSCode({ cachePath: join(CACHE, "vscode") });
  // An archive cannot carry the set-uid helper that Chromium's sandbox needs on Linux.
  const args = process.platform === "linux" ? ["--no-sandbox"] : [];
  await open(resolveCliPathFromVSCodeExecutablePath(executable), args, launch);
}

/** Resolves when the window is closed. */
async function open(code: string, args: string[], { profile, workspace, extensions, env, signal }: Launch) {
  // An ES module, which these CommonJS scripts cannot require.
  const { execa } = await import("execa");
  const run = (...more: string[]) =>
    execa(code, [...args, ...profile.args, ...more], { env, extendEnv: false, cancelSignal: signal });
  await run(...extensions.flatMap((vsix) => ["--install-extension", vsix]));
  console.log("VS Code is opening. Close its window to finish.");
  await run("--new-window", "--wait", workspace);
}
