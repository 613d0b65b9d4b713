import * as vscode from "vscode";
import type { Workspace } from "../../core";
import { documentOf } from "./open-documents";

/** How long a language server gets to check an edit, and how long after its first answer to finish. */
const WAIT_MS = 1500;
const SETTLE_MS = 200;
const UNCHECKED_LANGUAGES = ["plaintext", "markdown"];

interface Problem {
  label: string;
  diagnostic: vscode.Diagnostic;
}

/** What the Problems panel lists for the workspace, errors first. Messages can quote a file, so ignored ones are left out. */
export function listProblems(workspace: Workspace, least: vscode.DiagnosticSeverity): Problem[] {
  const problems = vscode.languages.getDiagnostics().flatMap(([uri, all]) => {
    const serious = all.filter(({ severity }) => severity <= least);
    if (uri.scheme !== "file" || serious.length === 0) return [];
    const path = workspace.resolve(uri.fsPath);
    if (!workspace.contains(path) || !workspace.searchable(path)) return [];
    return serious.map((diagnostic) => ({ label: workspace.label(path), diagnostic }));
  });
  return problems.sort((a, b) => a.diagnostic.severity - b.diagnostic.severity);
}

export function describeProblem({ label, diagnostic: { range, severity, message } }: Problem): string {
  const level = severity === vscode.DiagnosticSeverity.Error ? "error" : "warning";
  return `${label}:${range.start.line + 1}: ${level}: ${message}`;
}

/** An edit moves the errors below it, so the line is no part of what makes one new. */
const identity = ({ label, diagnostic }: Problem): string => `${label}\n${diagnostic.message}`;

export function watchProblems(workspace: Workspace, path: string): () => Promise<string[]> {
  const errors = () => listProblems(workspace, vscode.DiagnosticSeverity.Error);
  const known = new Map<string, number>();
  for (const key of errors().map(identity)) known.set(key, (known.get(key) ?? 0) + 1);
  return async () => {
    // Language servers check the files that have a tab, so there is nothing to wait for with any other.
    const document = documentOf(path);
    if (document && hasTab(document) && !UNCHECKED_LANGUAGES.includes(document.languageId)) await checked(document.uri);
    return errors()
      .filter((problem) => {
        const left = known.get(identity(problem)) ?? 0;
        known.set(identity(problem), left - 1);
        return left <= 0;
      })
      .map(describeProblem);
  };
}

const hasTab = ({ uri }: vscode.TextDocument): boolean =>
  vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
  );

function checked(uri: vscode.Uri): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      listener.dispose();
      resolve();
    };
    setTimeout(done, WAIT_MS);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (uris.some((changed) => changed.toString() === uri.toString())) setTimeout(done, SETTLE_MS);
    });
  });
}
