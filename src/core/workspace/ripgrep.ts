import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { trackedButIgnored } from "./git";
import { settlesWithin } from "./process-wait";
import { startProcess } from "./runner";
import type { Workspace } from "./workspace";

export const RIPGREP_SECONDS = 30;
const MAX_ERROR_CHARACTERS = 1000;
/** About a million paths. */
const MAX_LISTING_CHARACTERS = 64 * 2 ** 20;
/** Windows allows a command line 32,000 characters. */
const PATHS_PER_RUN = 100;
/** ripgrep exits with 0 or 1 when all went well, and with this after a bad pattern or an unreadable file. */
const SOME_ERROR = 2;

/** Symlinks are not followed, so a walk neither loops nor leaves its folder. `--no-messages` hides only unreadable files. */
const ALWAYS = [
  "--no-config",
  "--no-messages",
  "--no-ignore-messages",
  "--null",
  "--hidden",
  "--no-ignore-dot",
  "--glob=!.git",
];

/** Why a run was ended early. */
export type Cut = "size" | "time";

interface RipgrepRequest {
  options: string[];
  paths: string[];
  signal?: AbortSignal;
  /** Takes the next piece of output, and gives false once it has had enough. */
  take(text: string): boolean;
  /** Whether a file that the walk may have skipped is wanted, and has given no output yet. */
  lacks(label: string): boolean;
}

/** Runs ripgrep over the files under `paths` that git tracks or would not ignore. */
export async function ripgrep(workspace: Workspace, request: RipgrepRequest): Promise<Cut | undefined> {
  for (const path of request.paths.map((given) => resolve(workspace.root, given))) {
    const inGit = statSync(path, { throwIfNoEntry: false })?.isDirectory() && workspace.inRepository(path);
    const [walked, tracked] = await Promise.all([
      run(workspace, [path], { ...request, options: [...ignoreOptions(workspace, path), ...request.options] }),
      inGit ? trackedButIgnored(workspace, path, request.signal) : [],
    ]);
    let cut = walked;
    const missed = tracked.filter((file) => request.lacks(workspace.label(file)));
    while (!cut && missed.length > 0) cut = await run(workspace, missed.splice(0, PATHS_PER_RUN), request);
    if (cut) return cut;
  }
  return undefined;
}

async function run(workspace: Workspace, paths: string[], { options, signal, take }: RipgrepRequest) {
  const targets = paths.map((path) => {
    const label = workspace.label(path);
    // "./" keeps a file named "-" from being read as standard input.
    return workspace.contains(path) && label !== "." ? `./${label}` : label;
  });
  const args = [...ALWAYS, ...options, "--", ...targets];
  const child = startProcess(await workspace.ripgrep(), args, { cwd: workspace.root });
  let cut: Cut | undefined;
  let errors = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (cut || take(text)) return;
    cut = "size";
    child.kill();
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-MAX_ERROR_CHARACTERS);
  });
  if (!(await settlesWithin(child.exited, RIPGREP_SECONDS * 1000, signal))) {
    child.kill();
    cut = "time";
  }
  signal?.throwIfAborted();
  if (cut) return cut;
  const exitCode = await child.exited;
  const cause = errors.replace(/^rg: /, "").trim();
  if (exitCode === SOME_ERROR && cause) throw new PlainError(cause);
  if (exitCode > SOME_ERROR)
    throw new PlainError(`${t("ripgrep crashed or was killed (exit code {0}).", exitCode)} ${cause}`.trim());
  return undefined;
}

/** In a repository ripgrep reads ignore files as git does. Elsewhere, those above the workspace are not the project's. */
function ignoreOptions(workspace: Workspace, path: string): string[] {
  if (workspace.inRepository(path)) return [];
  const own = join(workspace.root, ".gitignore");
  const inherited = workspace.label(path) !== "." && workspace.contains(path) && existsSync(own);
  return ["--no-require-git", "--no-ignore-parent", ...(inherited ? [`--ignore-file=${own}`] : [])];
}

/** The label of a path that ripgrep printed. */
export function labelOf(printed: string): string {
  const path = process.platform === "win32" ? printed.replaceAll("\\", "/") : printed;
  return path.startsWith("./") ? path.slice(2) : path;
}

/** The labels of the `wanted` files under `paths` that git would not ignore, in no order. The ignore list is not applied. */
export async function filesUnder(
  workspace: Workspace,
  paths: string[],
  signal?: AbortSignal,
  wanted: (label: string) => boolean = () => true,
): Promise<{ files: string[]; complete: boolean }> {
  const files: string[] = [];
  let [unfinished, size] = ["", 0];
  const take = (text: string) => {
    const printed = (unfinished + text).split("\0");
    unfinished = printed.pop() ?? "";
    for (const label of printed.map(labelOf).filter(wanted)) {
      files.push(label);
      size += label.length;
    }
    return size <= MAX_LISTING_CHARACTERS;
  };
  let listed: Set<string> | undefined;
  const lacks = (label: string) => {
    listed ??= new Set(files);
    return wanted(label) && !listed.has(label);
  };
  const cut = await ripgrep(workspace, { options: ["--files"], paths, signal, take, lacks });
  return { files, complete: !cut };
}
