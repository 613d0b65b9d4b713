import * as vscode from "vscode";
import type { Workspace } from "../../core";
import { NOTES_COMMANDS, NOTES_VIEW, type NotesCommand } from "../ids";
import type { NotesTree } from "./notes-tree";
import type { Row } from "./rows";

/** Stands in, collapsed, until there are notes: an extension cannot resize or collapse a view. */
const EMPTY_VIEW = "carryover.noNotes";
const DRAGGED = `application/vnd.code.tree.${NOTES_VIEW}`;

/** Only registers. The tree and the Markdown parser load when a view is shown, a command is run or `watch` is called. */
export function registerNotes(
  context: vscode.ExtensionContext,
  workspace: () => Promise<Workspace | undefined>,
): { watch(): void } {
  const changed = new vscode.EventEmitter<undefined>();
  let loading: Promise<NotesTree> | undefined;
  const tree = (): Promise<NotesTree> => {
    // The workspace comes first, as loading it also sets the language.
    loading ??= workspace().then(async () => {
      const { NotesTree } = await import("./notes-tree");
      return new NotesTree(workspace, view, () => changed.fire(undefined), context.subscriptions);
    });
    return loading;
  };
  const watch = () => void tree().then((loaded) => loaded.folders());
  const actions = () => import("./actions");

  const view = vscode.window.createTreeView<Row>(NOTES_VIEW, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: async (row) => (await tree()).draw(row),
      getTreeItem: async (row) => (await tree()).item(row),
      getParent: (row) => row.parent,
    },
    dragAndDropController: {
      dragMimeTypes: [DRAGGED],
      dropMimeTypes: [DRAGGED],
      handleDrag([row], transfer) {
        // VS Code serialises an item's value. JSON passes over a function, and so over the whole outline.
        transfer.set(DRAGGED, new vscode.DataTransferItem({ row: () => row }));
      },
      handleDrop: async (target, transfer) =>
        (await actions()).drop(await tree(), transfer.get(DRAGGED)?.value.row?.(), target),
    },
  });
  const command = (id: string, name: NotesCommand) =>
    vscode.commands.registerCommand(id, async (row?: Row, triedAt?: number) =>
      (await actions()).run(await tree(), name, row, triedAt),
    );

  context.subscriptions.push(
    changed,
    view,
    vscode.window.registerTreeDataProvider<never>(EMPTY_VIEW, {
      getChildren() {
        watch();
        return [];
      },
      getTreeItem: (nothing) => nothing,
    }),
    view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items)
        await (await actions()).tick(await tree(), row, state === vscode.TreeItemCheckboxState.Checked);
    }),
    command("carryover.openNotes", "open"),
    ...NOTES_COMMANDS.map((name) => command(`${NOTES_VIEW}.${name}`, name)),
  );
  return { watch };
}

/** Resolves once the offer shows, without waiting for the answer. With no notes there is no offer. */
export async function offerToArchiveNotes(workspace: Workspace): Promise<void> {
  await (await import("./archiving")).offerToArchive(workspace);
}
