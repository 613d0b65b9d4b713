import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type RunOptions, runProcess } from "./runner";
import type { Workspace } from "./workspace";

const MAX_FILES = 12;
/** A request waits for this, so a slow repository goes without. */
const TIMEOUT_MS = 1000;
const LISTING_TIMEOUT_MS = 10_000;
const MAX_BYTES = 2 ** 20;

/** Runs git so that it starts no monitor or hook, and fetches nothing: a repository's configuration can name programs for those. */
export const runGit = (args: string[], options: RunOptions) =>
  runProcess("git", ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", ...args], {
    ...options,
    env: { ...options.env, GIT_ALLOW_PROTOCOL: "none" },
  });

/** Of git's `-z` output. */
export const fieldsOf = (output: Buffer | string = ""): string[] => output.toString().split("\0").slice(0, -1);

/** The branch and the first changed files, as `git status --short` prints them; undefined outside a repository. */
export async function gitStatus(workspace: Workspace): Promise<string | undefined> {
  if (!workspace.inRepository(workspace.root)) return undefined;
  const options = { cwd: workspace.root, timeoutMs: TIMEOUT_MS, maxBytes: MAX_BYTES };
  const status = "--no-optional-locks status --short --branch --no-ahead-behind --ignore-submodules=dirty -- .";
  const settings = ["-c", "core.quotePath=false", "-c", "color.status=false"];
  const result = await withoutOwnFilters(options)
    .then((env) => runGit([...settings, ...status.split(" ")], { ...options, env }))
    .catch(() => undefined);
  if (!result || (result.exitCode !== 0 && result.cut !== "size")) return undefined;
  const [branch = "", ...files] = result.stdout.toString().trimEnd().split("\n");
  const more = files.length > MAX_FILES ? [`and ${files.length - MAX_FILES}${result.cut ? "+" : ""} more`] : [];
  const heading = `branch ${branch.replace(/^## /, "")}${files.length === 0 ? ", clean" : ""}`;
  return [heading, ...files.slice(0, MAX_FILES), ...more].join("\n");
}

/** A sandboxed command can make a repository, and `git status` would run its filters outside the sandbox. */
async function withoutOwnFilters(options: RunOptions): Promise<Record<string, string>> {
  const { stdout, exitCode } = await runGit(["config", "-z", "--show-scope", "--name-only", "--list"], options);
  if (exitCode !== 0) throw new Error("The repository's configuration cannot be read.");
  const own = fieldsOf(stdout).filter(
    (name, at, all) => /^filter\./.test(name) && /^(local|worktree)$/.test(all[at - 1] ?? ""),
  );
  return gitSettings(own.map((name) => [name, ""]));
}

/** The variables that add settings to those that git inherits. */
export function gitSettings(settings: [name: string, value: string][]): Record<string, string> {
  const from = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const env: Record<string, string> = { GIT_CONFIG_COUNT: String(from + settings.length) };
  for (const [at, [name, value]] of settings.entries())
    Object.assign(env, { [`GIT_CONFIG_KEY_${from + at}`]: name, [`GIT_CONFIG_VALUE_${from + at}`]: value });
  return env;
}

/** The files under a folder that git tracks although an ignore rule matches them. Safe in an untrusted repository. */
export async function trackedButIgnored(workspace: Workspace, folder: string, signal?: AbortSignal): Promise<string[]> {
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const result = await runGit(args, { cwd: folder, timeoutMs: LISTING_TIMEOUT_MS, signal }).catch(() => undefined);
  const names = new Set(fieldsOf(result?.stdout));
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
