import * as vscode from "vscode";

const VIEW_SCHEME = "carryover-view";
/** package.json puts Accept and Reject on the title of editors with this scheme. */
export const PROPOSED_SCHEME = "carryover-proposed";

/** Read-only documents: the sides of a diff, a tool's whole output, the next request. */
export class ShownText {
  readonly #texts = new Map<string, string>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();

  constructor(subscriptions: vscode.Disposable[]) {
    const provider: vscode.TextDocumentContentProvider = {
      onDidChange: this.#changed.event,
      provideTextDocumentContent: (uri) => this.#texts.get(uri.toString()),
    };
    subscriptions.push(
      ...[VIEW_SCHEME, PROPOSED_SCHEME].map((scheme) =>
        vscode.workspace.registerTextDocumentContentProvider(scheme, provider),
      ),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const shown = new Set(allTabs().flatMap(urisOf));
        for (const uri of closed.flatMap(urisOf)) if (!shown.has(uri)) this.#texts.delete(uri);
      }),
    );
  }

  /** The last part of `path` names the tab and picks the language. The text is kept until its tab closes. */
  offer(path: string, text: string, scheme = VIEW_SCHEME): vscode.Uri {
    const uri = vscode.Uri.from({ scheme, path: `/${path}` });
    const known = vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString());
    this.#texts.set(uri.toString(), text);
    if (known) this.#changed.fire(uri);
    return uri;
  }
}

const allTabs = (): vscode.Tab[] => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

function urisOf({ input }: vscode.Tab): string[] {
  if (input instanceof vscode.TabInputTextDiff) return [input.original.toString(), input.modified.toString()];
  return input instanceof vscode.TabInputText ? [input.uri.toString()] : [];
}

export const tabsShowing = (uri: vscode.Uri): vscode.Tab[] =>
  allTabs().filter((tab) => urisOf(tab).includes(uri.toString()));
