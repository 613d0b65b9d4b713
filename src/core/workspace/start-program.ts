import { PassThrough } from "node:stream";
import { t } from "@vscode/l10n";
import { messageOf } from "../base/errors";
import { startProcess } from "./runner";

/** Starts a server that talks over its standard streams. `exited` says why it ended, and does not reject. */
export async function startProgram(
  file: string,
  args: string[],
  options: { cwd: string; env?: Record<string, string> },
) {
  const { stdin, stdout, stderr, stop, exited } = startProcess(file, args, { ...options, input: { open: true } });
  const reason = exited.then((code) => t("It exited with code {0}.", code), messageOf);
  return { stdin: stdin ?? new PassThrough(), stdout, stderr, stop, exited: reason };
}
