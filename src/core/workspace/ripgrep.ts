import { existsSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { settlesWithin } from "./process-wait";
import { startProcess } from "./runner";
import type { Workspace } from "./workspace";

export const RIPGREP_SECONDS = 30;
const MAX_ERROR_CHARACTERS = 1000;
/** About a million paths. */
const MAX_LISTING_CHARACTERS = 64 * 2 ** 20;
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
}

/** Runs ripgrep over the files under `paths` that git would not ignore. */
export async function ripgrep(workspace: Workspace, request: RipgrepRequest): Promise<Cut | undefined> {
  for (const path of request.paths) {
    const cut = await walk(workspace, path, request);
    if (cut) return cut;
  }
  return undefined;
}

async function walk(workspace: Workspace, path: string, { options, signal, take }: RipgrepRequest) {
  const label = workspace.label(path);
  // "./" keeps a file named "-" from being read as standard input.
  const target = workspace.contains(path) && label !== "." ? `./${label}` : label;
  const args = [...ALWAYS, ...ignoreOptions(workspace, path), ...options, "--", target];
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
  const cut = await ripgrep(workspace, { options: ["--files"], paths, signal, take });
  return { files, complete: !cut };
}
