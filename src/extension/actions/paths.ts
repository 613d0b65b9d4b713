// Paths as the user and the model write them: found, checked and opened.
import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { PathFinder, PlainError, type Workspace } from "../../core";
import { asListLine } from "../plain-text";
import { needWorkspace, type Services } from "../services";
import { uriOf } from "../workspace/open-documents";
import { besideChat } from "./open";

/** `:12`, `:12:3`, `:12-20` or `#L12`. */
const LINE = /(?::|#L)(\d{1,9})(?:[:-]L?\d+)?$/;

const finders = new WeakMap<Workspace, PathFinder>();

export function findPaths(services: Services, query: string): Promise<string[]> {
  const workspace = needWorkspace(services);
  const finder = finders.get(workspace) ?? new PathFinder(workspace);
  finders.set(workspace, finder);
  return finder.find(query);
}

/** Where `name` is, counted from any of the workspace's folders. */
function locate(workspace: Workspace, name: string): string | undefined {
  // Only looking at a UNC path would make Windows connect to the host that it names.
  if (/^[\\/]{2}/.test(name) && !workspace.contains(name)) return undefined;
  try {
    const places = [name, ...workspace.roots.slice(1).map((root) => join(root, name))];
    return places.map((path) => workspace.resolve(path)).find((path) => existsSync(path));
  } catch {
    // It is not a name that this file system can have.
    return undefined;
  }
}

export function existingPath(services: Services, candidates: string[]): string | undefined {
  const workspace = needWorkspace(services);
  return candidates.toSorted((a, b) => b.length - a.length).find((path) => locate(workspace, path.replace(LINE, "")));
}

/** Models often leave out the folders in front. Undefined if there are several such files and the user picks none. */
async function locateByEnd(services: Services, name: string): Promise<string | undefined> {
  const end = `/${name.replaceAll("\\", "/")}`;
  const matches = (await findPaths(services, name)).filter((path) => path.endsWith(end));
  if (matches.length === 0) throw new PlainError(t("There is no file {0}.", name));
  const items = matches.map((path) => ({ label: asListLine(path), path }));
  const placeHolder = t("Which {0}?", basename(name));
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
  return chosen && needWorkspace(services).resolve(chosen.path);
}

export async function openPath(services: Services, written: string): Promise<void> {
  const place = LINE.exec(written);
  const name = written.slice(0, place?.index);
  const path = locate(needWorkspace(services), name) ?? (await locateByEnd(services, name));
  if (!path) return;
  if (statSync(path).isDirectory()) return vscode.commands.executeCommand("revealInExplorer", uriOf(path));
  const line = Math.max(0, Number(place?.[1]) - 1);
  const selection = place ? new vscode.Range(line, 0, line, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uriOf(path), { ...besideChat(), selection });
}
