import { PlainError } from "../../base/errors";
import { fieldsOf, runGit } from "../git";
import type { RunOptions } from "../runner";

const TIMEOUT_MS = 5 * 60_000;

export interface GitOptions extends Pick<RunOptions, "cwd" | "env" | "input" | "signal"> {
  /** The highest exit code that is an answer, and not a failure. */
  maxExitCode?: number;
}

/** Runs git without the variables that would point it at another repository or index. */
export async function git(args: string[], { maxExitCode = 0, ...options }: GitOptions): Promise<Buffer> {
  const inherited = Object.keys(process.env).filter((name) =>
    /^GIT_(?!CONFIG_(GLOBAL|NOSYSTEM)$|EXEC_PATH$)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited.map((name) => [name, undefined])), ...options.env };
  const result = await runGit(args, { timeoutMs: TIMEOUT_MS, ...options, env });
  if (result.cut || result.exitCode > maxExitCode)
    throw new PlainError(`git: ${result.stderr.trim().split("\n").at(-1) || `exit ${result.exitCode}`}`);
  return result.stdout;
}

export const asFields = (values: string[]): string => values.map((value) => `${value}\0`).join("");

/** A file in a git tree. */
export interface TreeFile {
  mode: string;
  id: string;
}

export interface Difference {
  path: string;
  before?: TreeFile;
  after?: TreeFile;
}

/** Reads the `--raw -z` output of git's diff commands. Paths are relative, with "/". */
export function differencesIn(output: Buffer): Difference[] {
  const fields = fieldsOf(output);
  const fileOf = (mode = "", id = "") => (Number(mode) === 0 ? undefined : { mode, id });
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldId, newId] = (fields[2 * index] ?? "").slice(1).split(" ");
    return { path: fields[2 * index + 1] ?? "", before: fileOf(oldMode, oldId), after: fileOf(newMode, newId) };
  });
}
