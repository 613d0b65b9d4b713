import { basename } from "node:path";
import * as vscode from "vscode";
import type { Workspace } from "../../core";
import { messageOf } from "../../core";
import { notesFileIn, notesSetting } from "./files";
import { childRows, type FolderRow, type Row } from "./rows";
import { treeItemOf } from "./tree-item";

/** The tree waits for a pause in the typing. */
const PAUSE_MS = 200;

/** The notes of every workspace folder, kept in step with their files and unsaved buffers. */
export class NotesTree {
  readonly item = treeItemOf;
  readonly #pages = new Map<string, number>();
  /** The names of the files shown, in lower case. A symlink's target can differ from the setting. */
  readonly #names = new Set<string>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly workspace: () => Promise<Workspace | undefined>,
    private readonly redraw: () => void,
    subscriptions: vscode.Disposable[],
  ) {
    const soon = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refresh(), PAUSE_MS);
    };
    const touched = ({ path }: vscode.Uri) => {
      const name = basename(path).toLowerCase();
      if (this.#names.has(name) || name === basename(notesSetting()).toLowerCase()) soon();
    };
    const watcher = vscode.workspace.createFileSystemWatcher("**/*.{md,MD,markdown}");
    subscriptions.push(
      watcher,
      watcher.onDidCreate(touched),
      watcher.onDidChange(touched),
      watcher.onDidDelete(touched),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => document.languageId === "markdown" && touched(document.uri),
      ),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => touched(uri)),
      // The watcher does not report the files inside a folder that goes.
      vscode.workspace.onDidDeleteFiles(soon),
      vscode.workspace.onDidRenameFiles(soon),
      vscode.workspace.onDidChangeWorkspaceFolders(soon),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("carryover") && soon()),
      { dispose: () => clearTimeout(this.#timer) },
    );
  }

  refresh(): void {
    clearTimeout(this.#timer);
    this.redraw();
  }

  showMore(list: string): void {
    this.#pages.set(list, (this.#pages.get(list) ?? 0) + 1);
  }

  /** A row for each workspace folder, or for the reason why its notes cannot be read. */
  async folders(): Promise<(FolderRow | Extract<Row, { type: "problem" }>)[]> {
    const workspace = await this.workspace();
    if (!workspace) return [];
    const rows = await Promise.all(
      workspace.roots.map(async (root) => {
        try {
          const file = notesFileIn(workspace, root);
          this.#names.add(basename(file.path).toLowerCase());
          const outline = await file.outline((await file.read()) ?? "");
          return { type: "folder", name: basename(root), file, outline } as const;
        } catch (error) {
          return { type: "problem", text: messageOf(error) } as const;
        }
      }),
    );
    // An absolute path gives every folder the same file.
    const unique = rows.filter(
      (row, index) => rows.findIndex((other) => row.file?.path === other.file?.path) === index,
    );
    const canUndo = unique.some((row) => row.file?.undoableAt);
    void vscode.commands.executeCommand("setContext", "carryover.notes.canUndo", canUndo);
    return unique;
  }

  async children(row?: Row): Promise<Row[]> {
    if (row) return childRows(row, this.#pages);
    const folders = await this.folders();
    const inner = folders.flatMap((folder) => (folder.type === "folder" ? childRows(folder, this.#pages) : folder));
    // With no rows at all, VS Code shows the welcome view.
    return folders.length > 1 && inner.length > 0 ? folders : inner;
  }
}
