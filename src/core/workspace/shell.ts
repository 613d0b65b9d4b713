import type { ProcessOptions } from "./runner";
import { chooseShell, shellArguments, shellKind } from "./shell-kind";

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  ...(process.platform !== "win32" && { PAGER: "cat", MANPAGER: "cat" }),
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
};

export interface ShellOptions extends ProcessOptions {
  shell?: string;
  /** Errors go down the same pipe as output where the shell allows, which keeps their order. */
  merged?: boolean;
}

/** The runner's arguments for a command line: `runProcess(...inShell("ls | wc", { cwd }))`. */
export function inShell<Options extends ShellOptions>(command: string, options: Options): [string, string[], Options] {
  const shell = options.shell || chooseShell();
  const env = { ...UNATTENDED, ...options.env };
  const args = shellArguments(shell, command, options.merged ?? false);
  return [shell, args, { ...options, env, verbatim: shellKind(shell) === "cmd" }];
}
