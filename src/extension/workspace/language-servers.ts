import { readFileSync, statSync } from "node:fs";
import * as vscode from "vscode";
import { type Editor, PlainError, realPath } from "../../core";
import { uriOf } from "./open-documents";

type LanguageServers = NonNullable<Editor["languageServers"]>;
type Place = Parameters<LanguageServers["definitions"]>[0];
type CodeSymbol = Awaited<ReturnType<LanguageServers["symbolsIn"]>>[number];

const RELOAD_MS = 3000;
const START = { tries: 20, pauseMs: 200 };

export const languageServers: LanguageServers = {
  async definitions(place) {
    const found = await askAt<(vscode.Location | vscode.LocationLink)[]>("DefinitionProvider", place);
    return (found ?? []).flatMap((one) =>
      "uri" in one ? placeOf(one.uri, one.range) : placeOf(one.targetUri, one.targetSelectionRange ?? one.targetRange),
    );
  },

  async references(place) {
    const found = await askAt<vscode.Location[]>("ReferenceProvider", place);
    return (found ?? []).flatMap(({ uri, range }) => placeOf(uri, range));
  },

  async symbolsIn(path) {
    const found = await ask<vscode.DocumentSymbol[]>("DocumentSymbolProvider", await opened(path));
    return flattened(found ?? [], path, 0);
  },

  async symbolsNamed(query) {
    const found = await ask<vscode.SymbolInformation[]>("WorkspaceSymbolProvider", query);
    return (found ?? []).flatMap(({ location: { uri, range }, ...symbol }) =>
      uri.scheme === "file" ? [symbolOf(symbol, realPath(uri.fsPath), range, 0)] : [],
    );
  },

  async renameEdits(place, name) {
    const edit = await askAt<vscode.WorkspaceEdit>("DocumentRenameProvider", place, name);
    const files = (edit?.entries() ?? []).map(async ([uri, edits]) => {
      if (uri.scheme !== "file") throw new PlainError("The rename reaches beyond ordinary files, so it was not made.");
      return {
        path: realPath(uri.fsPath),
        text: (await vscode.workspace.openTextDocument(uri)).getText(),
        edits: edits.map(({ range: { start, end }, newText }) => ({ start, end, text: newText })),
      };
    });
    return Promise.all(files);
  },
};

async function ask<Result>(provider: string, ...args: unknown[]): Promise<Result | undefined> {
  await Promise.all(vscode.workspace.textDocuments.map(reloaded));
  return vscode.commands.executeCommand<Result | undefined>(`vscode.execute${provider}`, ...args);
}

/** A server sees the editor's copy of a file, which takes a moment to follow a change on disk. */
async function reloaded(document: vscode.TextDocument): Promise<void> {
  const { uri, encoding, version } = document;
  if (uri.scheme !== "file" || document.isDirty) return;
  const stats = statSync(uri.fsPath, { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.mtimeMs > RELOAD_MS) return;
  const onDisk = await vscode.workspace.decode(readFileSync(uri.fsPath), { encoding });
  if (document.version !== version || onDisk === document.getText()) return;
  await new Promise<void>((resolve) => {
    const done = () => {
      listener.dispose();
      resolve();
    };
    setTimeout(done, RELOAD_MS);
    const listener = vscode.workspace.onDidChangeTextDocument((change) => change.document === document && done());
  });
}

async function askAt<Result>(provider: string, { path, line, character }: Place, ...rest: unknown[]) {
  const at = [await opened(path), new vscode.Position(line, character)];
  // While a project loads, TypeScript answers from the one file, so a rename would miss the others. This question waits.
  await ask("TypeDefinitionProvider", ...at).catch(() => {});
  return ask<Result>(provider, ...at, ...rest);
}

const startedLanguages = new Set<string>();

/** Opening a document, with no tab, is what starts the extension for its language. */
async function opened(path: string): Promise<vscode.Uri> {
  const { uri, languageId } = await vscode.workspace.openTextDocument(uriOf(path));
  const starting = vscode.extensions.all.filter(({ packageJSON }) =>
    packageJSON.activationEvents?.includes(`onLanguage:${languageId}`),
  );
  await Promise.allSettled(starting.map((extension) => extension.activate()));
  // An extension registers its providers some time after that, and only an answer shows that it has.
  for (let tries = starting.length > 0 && !startedLanguages.has(languageId) ? START.tries : 0; tries > 0; tries--) {
    if ((await ask<unknown[]>("DocumentSymbolProvider", uri))?.length) break;
    await new Promise((resolve) => setTimeout(resolve, START.pauseMs));
  }
  startedLanguages.add(languageId);
  return uri;
}

const placeOf = ({ scheme, fsPath }: vscode.Uri, { start: { line, character } }: vscode.Range): Place[] =>
  scheme === "file" ? [{ path: realPath(fsPath), line, character }] : [];

const symbolOf = (
  { name, kind }: Pick<vscode.DocumentSymbol, "name" | "kind">,
  path: string,
  { start, end }: vscode.Range,
  depth: number,
): CodeSymbol => ({
  name,
  kind: vscode.SymbolKind[kind].toLowerCase(),
  path,
  line: start.line,
  character: start.character,
  lastLine: end.line,
  depth,
});

/** What lies inside these is local, and would swamp an outline. */
const BODIES = [vscode.SymbolKind.Function, vscode.SymbolKind.Method, vscode.SymbolKind.Constructor];

const flattened = (symbols: vscode.DocumentSymbol[], path: string, depth: number): CodeSymbol[] =>
  symbols
    .toSorted((a, b) => a.range.start.compareTo(b.range.start))
    .flatMap((symbol) => [
      symbolOf(symbol, path, symbol.range, depth),
      ...flattened(BODIES.includes(symbol.kind) ? [] : (symbol.children ?? []), path, depth + 1),
    ]);
