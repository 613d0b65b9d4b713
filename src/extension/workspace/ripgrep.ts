import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { PlainError } from "../../core";

const PROGRAM = process.platform === "win32" ? "rg.exe" : "rg";

/** VS Code's own copy, whose place differs between versions and builds; else the one on PATH. */
export function findRipgrep(): string {
  const packages = ["@vscode/ripgrep/bin", `@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}`];
  const places = ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) =>
    packages.map((folder) => join(vscode.env.appRoot, modules, folder, PROGRAM)),
  );
  // Never a bare name, which Windows would look for in the workspace first.
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, PROGRAM));
  const found = [...places, ...onPath].find((path) => existsSync(path));
  if (!found) throw new PlainError(t("This editor has no ripgrep. Install it, so that rg is on PATH."));
  return found;
}
