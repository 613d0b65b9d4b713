import { lstatSync } from "node:fs";
import { join } from "node:path";
import { runProcess } from "./runner";
import type { Workspace } from "./workspace";

const MAX_FILES = 12;
/** A request waits for this, so a slow repository goes without. */
const TIMEOUT_MS = 1000;
const LISTING_TIMEOUT_MS = 10_000;
const MAX_BYTES = 2 ** 20;

/**
 * The branch and the first changed files, as `git status --short` prints them; undefined outside a repository.
 * A repository's configuration can make git start programs, so call it only in a trusted workspace.
 */
export async function gitStatus(workspace: Workspace): Promise<string | undefined> {
  if (!workspace.inRepository(workspace.root)) return undefined;
  const settings = ["core.fsmonitor=false", "core.quotePath=false", "color.status=false"].flatMap((one) => ["-c", one]);
  const status = ["--no-optional-locks", ...settings, "status", "--short", "--branch", "--no-ahead-behind", "--", "."];
  const options = { cwd: workspace.root, timeoutMs: TIMEOUT_MS, maxBytes: MAX_BYTES };
  const result = await runProcess("git", status, options).catch(() => undefined);
  if (!result || (result.exitCode !== 0 && result.cut !== "size")) return undefined;
  const [branch = "", ...files] = result.stdout.toString().trimEnd().split("\n");
  const more = files.length > MAX_FILES ? [`and ${files.length - MAX_FILES}${result.cut ? "+" : ""} more`] : [];
  const heading = `branch ${branch.replace(/^## /, "")}${files.length === 0 ? ", clean" : ""}`;
  return [heading, ...files.slice(0, MAX_FILES), ...more].join("\n");
}

/** The files under a folder that git tracks although an ignore rule matches them. Safe in an untrusted repository. */
export async function trackedButIgnored(workspace: Workspace, folder: string, signal?: AbortSignal): Promise<string[]> {
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  // A partial clone would fetch a missing .gitignore, with whatever program its configuration names.
  const options = { cwd: folder, env: { GIT_ALLOW_PROTOCOL: "none" }, timeoutMs: LISTING_TIMEOUT_MS, signal };
  const result = await runProcess("git", args, options).catch(() => undefined);
  const names = new Set(result?.stdout.toString().split("\0").slice(0, -1));
  return [...names].map((name) => join(folder, name)).filter((path) => isPlainFile(workspace, path));
}

/** ripgrep follows a symlink that it is given by name. */
function isPlainFile(workspace: Workspace, path: string): boolean {
  try {
    return lstatSync(path).isFile() && workspace.resolve(path) === path;
  } catch {
    return false;
  }
}
