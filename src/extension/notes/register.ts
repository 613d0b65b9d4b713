import * as vscode from "vscode";
import type { Workspace } from "../../core";
import type { NotesTree } from "./notes-tree";
import type { Row } from "./rows";

const VIEW = "carryover.notes";
const DRAGGED = `application/vnd.code.tree.${VIEW}`;
const COMMANDS = [
  "add",
  "addInside",
  "edit",
  "resolve",
  "move",
  "delete",
  "undo",
  "archive",
  "reveal",
  "showMore",
] as const;
export type NotesCommand = (typeof COMMANDS)[number] | "open";

/** Only registers. The tree and the Markdown parser load when the view is first shown or a command is run. */
export function registerNotes(context: vscode.ExtensionContext, workspace: () => Promise<Workspace | undefined>): void {
  const changed = new vscode.EventEmitter<undefined>();
  let loading: Promise<NotesTree> | undefined;
  const tree = () => {
    // The workspace comes first, as loading it also sets the language.
    loading ??= workspace().then(async () => {
      const { NotesTree } = await import("./notes-tree");
      return new NotesTree(workspace, () => changed.fire(undefined), context.subscriptions);
    });
    return loading;
  };
  const actions = () => import("./actions");

  const view = vscode.window.createTreeView<Row>(VIEW, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: async (row) => (await tree()).children(row),
      getTreeItem: async (row) => (await tree()).item(row),
    },
    dragAndDropController: {
      dragMimeTypes: [DRAGGED],
      dropMimeTypes: [DRAGGED],
      handleDrag: ([row], transfer) => transfer.set(DRAGGED, new vscode.DataTransferItem(row)),
      handleDrop: async (target, transfer) =>
        (await actions()).drop(await tree(), transfer.get(DRAGGED)?.value, target),
    },
  });
  const command = (id: string, name: NotesCommand) =>
    vscode.commands.registerCommand(id, async (row?: Row) => (await actions()).run(await tree(), name, row));

  context.subscriptions.push(
    changed,
    view,
    view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row, state] of items)
        await (await actions()).tick(await tree(), row, state === vscode.TreeItemCheckboxState.Checked);
    }),
    command("carryover.openNotes", "open"),
    ...COMMANDS.map((name) => command(`${VIEW}.${name}`, name)),
  );
}

/** Resolves once the offer shows, without waiting for the answer. With no notes there is no offer. */
export async function offerToArchiveNotes(workspace: Workspace): Promise<void> {
  await (await import("./archiving")).offerToArchive(workspace);
}
