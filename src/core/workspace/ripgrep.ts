import { spawn } from "node:child_process";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { childEnvironment, settlesWithin } from "./shell";
import type { Workspace } from "./workspace";

export const RIPGREP_SECONDS = 30;
const MAX_ERROR_CHARACTERS = 1000;
/** About a million paths. */
const MAX_LISTING_CHARACTERS = 64 * 2 ** 20;

/** Symlinks are not followed, so a walk neither loops nor leaves its folder. `--no-messages` hides only unreadable files. */
const ALWAYS = ["--no-config", "--no-messages", "--null", "--hidden", "--no-require-git", "--glob=!.git"];

interface RipgrepOutput {
  /** Its paths are the workspace's labels, but for a leading "./" and, on Windows, the separator. */
  text: string;
  /** Why it was ended early. */
  cut?: "size" | "time";
}

/** Runs ripgrep over `paths`, and ends it once it has printed more than `mostCharacters`. */
export async function ripgrep(
  workspace: Workspace,
  request: { options: string[]; paths: string[]; mostCharacters: number; signal?: AbortSignal },
): Promise<RipgrepOutput> {
  const { options, paths, mostCharacters, signal } = request;
  // "./" keeps a file named "-" from being read as standard input.
  const targets = paths.map((path) => (workspace.contains(path) ? `./${workspace.label(path)}` : path));
  const child = spawn(await workspace.ripgrep(), [...ALWAYS, ...options, "--", ...targets.map(withoutLastDot)], {
    cwd: workspace.root,
    env: childEnvironment(),
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const output: RipgrepOutput = { text: "" };
  let errors = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output.text += text;
    if (output.text.length <= mostCharacters) return;
    output.cut = "size";
    child.kill();
    child.stdout.destroy();
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-MAX_ERROR_CHARACTERS);
  });
  const closed = new Promise((resolve, reject) => {
    child.on("close", resolve);
    child.on("error", (error) => reject(new PlainError(t("ripgrep could not start: {0}", messageOf(error)))));
  });
  if (!(await settlesWithin(closed, RIPGREP_SECONDS * 1000, signal))) {
    child.kill();
    output.cut = "time";
  }
  signal?.throwIfAborted();
  if (child.exitCode === 2 && errors && !output.text) throw new PlainError(errors.replace(/^rg: /, "").trim());
  return output;
}

const withoutLastDot = (target: string): string => (target === "./." ? "." : target);

/** The label of a path that ripgrep printed. */
export function labelOf(printed: string): string {
  const path = process.platform === "win32" ? printed.replaceAll("\\", "/") : printed;
  return path.startsWith("./") ? path.slice(2) : path;
}

/** The labels of the files under `paths` that git would not ignore, in no order. The ignore list is not applied. */
export async function filesUnder(
  workspace: Workspace,
  paths: string[],
  signal?: AbortSignal,
): Promise<{ files: string[]; complete: boolean }> {
  const mostCharacters = MAX_LISTING_CHARACTERS;
  const { text, cut } = await ripgrep(workspace, { options: ["--files"], paths, mostCharacters, signal });
  const printed = text.split("\0");
  printed.pop();
  return { files: printed.map(labelOf), complete: !cut };
}
