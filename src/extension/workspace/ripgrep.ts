import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";

const PROGRAM = process.platform === "win32" ? "rg.exe" : "rg";

/** VS Code's own copy, whose place differs between versions and builds; else the one on PATH. */
export function findRipgrep(): string {
  const packages = ["@vscode/ripgrep/bin", `@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}`];
  const places = ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) =>
    packages.map((folder) => join(vscode.env.appRoot, modules, folder, PROGRAM)),
  );
  return places.find((path) => existsSync(path)) ?? PROGRAM;
}
