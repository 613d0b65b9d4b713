import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Workspace } from "../../core";
import { messageOf, TaskQueue } from "../../core";
import { notesFileIn, notesSetting } from "./files";
import { childRows, type FolderRow, type Row } from "./rows";
import { treeItemOf } from "./tree-item";

type TopRow = FolderRow | Extract<Row, { type: "problem" }>;

/** The tree waits for a pause in the typing. */
const PAUSE_MS = 200;

/** The notes of every workspace folder, kept in step with their files and unsaved buffers. */
export class NotesTree {
  readonly item = treeItemOf;
  readonly #pages = new Map<string, number>();
  /** The names of the files shown, in lower case. A symlink's target can differ from the setting. */
  readonly #names = new Set<string>();
  readonly #siblings = new WeakMap<Row, Row[]>();
  readonly #checks = new TaskQueue();
  #timer?: NodeJS.Timeout;
  /** The texts behind the rows on screen. */
  #drawn: string[] = [];
  /** Counts the lists of rows that VS Code has asked for. */
  draws = 0;
  /** Settles when VS Code has been given the rows that it last asked for, or is about to. */
  drawing: Promise<unknown> = Promise.resolve();
  #redrawBegun?: (rows: Promise<Row[]>) => void;

  constructor(
    private readonly workspace: () => Promise<Workspace | undefined>,
    private readonly view: vscode.TreeView<Row>,
    private readonly redraw: () => void,
    subscriptions: vscode.Disposable[],
  ) {
    const soon = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refreshIfChanged(), PAUSE_MS);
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
    if (this.view.visible && !this.#redrawBegun)
      this.drawing = new Promise<Row[]>((resolve) => {
        this.#redrawBegun = resolve;
      });
    this.redraw();
  }

  /** VS Code drops a tick that is made during a redraw, so there is none without need. */
  refreshIfChanged(): Promise<void> {
    return this.#checks.run(async () => {
      await this.drawing;
      if (!isDeepStrictEqual(textsOf(await this.folders()), this.#drawn)) this.refresh();
    });
  }

  /** VS Code gives the tree the focus as a redraw ends, even from an input box that has just opened. So wait for this. */
  async redrawn(row: Row): Promise<void> {
    // It fails for a note that has gone, which the action on it reports.
    await this.view.reveal(row, { select: false }).then(undefined, () => {});
  }

  /** If `row` is gone, gives the focus to what stands in its place: its new form, a neighbour, or its parent. */
  async focusPlaceOf(row: Row): Promise<void> {
    const place = await this.#inPlaceOf(row);
    if (place && this.item(place).id !== this.item(row).id) await this.view.reveal(place, { focus: true });
  }

  async #inPlaceOf(row: Row): Promise<Row | undefined> {
    const parent = row.parent && (await this.#inPlaceOf(row.parent));
    if (row.parent && !parent) return undefined;
    const [before, now] = [this.#siblings.get(row) ?? [], await this.children(parent)];
    return now[before.indexOf(row)] ?? now.at(-1) ?? parent;
  }

  showMore(list: string): void {
    this.#pages.set(list, (this.#pages.get(list) ?? 0) + 1);
    this.refresh();
  }

  /** A row for each workspace folder, or for the reason why its notes cannot be read. */
  async folders(): Promise<TopRow[]> {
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
    // Never taken back, so that the view stays for an undo when its last note is deleted.
    if (unique.some((row) => row.type === "problem" || childRows(row, this.#pages).length > 0))
      void vscode.commands.executeCommand("setContext", "carryover.notes.exist", true);
    return unique;
  }

  /** The rows under `parent`, for VS Code. */
  draw(parent?: Row): Promise<Row[]> {
    const rows = this.children(parent, (folders) => {
      this.#drawn = textsOf(folders);
    });
    this.draws++;
    this.drawing = rows;
    this.#redrawBegun?.(rows);
    this.#redrawBegun = undefined;
    return rows;
  }

  async children(parent?: Row, onRead?: (folders: TopRow[]) => void): Promise<Row[]> {
    const found = parent ? childRows(parent, this.#pages) : await this.#topRows(onRead);
    const rows = found.map((row) => ({ ...row, parent }));
    for (const row of rows) this.#siblings.set(row, rows);
    return rows;
  }

  async #topRows(onRead?: (folders: TopRow[]) => void): Promise<Row[]> {
    const folders = await this.folders();
    onRead?.(folders);
    const inner = folders.flatMap((folder) => (folder.type === "folder" ? childRows(folder, this.#pages) : folder));
    // With no rows at all, VS Code shows the welcome view.
    return folders.length > 1 && inner.length > 0 ? folders : inner;
  }
}

const textsOf = (folders: TopRow[]): string[] =>
  folders.flatMap((row) => (row.type === "folder" ? [row.file.path, row.outline.text] : row.text));
