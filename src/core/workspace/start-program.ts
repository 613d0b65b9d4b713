import type { Readable, Writable } from "node:stream";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { childEnvironment, supervise } from "./shell";

interface Program {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Says why it ended, or never started. Does not reject. */
  exited: Promise<string>;
  /** Ends the whole process tree. */
  stop(): Promise<void>;
}

/** Starts a long-lived program without a shell. It ends with this process at the latest. */
export async function startProgram(
  file: string,
  args: string[],
  { cwd, env }: { cwd: string; env?: Record<string, string> },
): Promise<Program> {
  // Node alone cannot start `npx` and other .cmd files on Windows.
  const { execa } = await import("execa");
  const child = execa(file, args, {
    cwd,
    env: { ...childEnvironment(), ...env },
    extendEnv: false,
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
  });
  const failure = (cause: string) => t("{0} could not start: {1}", file, cause);
  const { stdin, stdout, stderr } = child;
  if (child.pid === undefined) {
    const exited = child.then((result) => failure(result.originalMessage ?? ""));
    return { stdin, stdout, stderr, exited, stop: async () => {} };
  }
  const { exited, stop } = supervise(child, (error) => new PlainError(failure(messageOf(error))));
  return { stdin, stdout, stderr, stop, exited: exited.then((code) => t("It exited with code {0}.", code), messageOf) };
}
