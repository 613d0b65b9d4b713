import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AgentNotes } from "../../src/core/notes/agent-notes";
import type { Editor } from "../../src/core/workspace/editor";
import { Workspace } from "../../src/core/workspace/workspace";

export const workspaceAt = (root: string, editor?: Editor): Workspace =>
  new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => ["private/"], editor });

/** One chat's notes in `root`, and a person's hands on the same file. */
export function notesAt(root: string, options: { path?: string; seenAt?: number; editor?: Editor } = {}) {
  const { path = "NOTES.md", seenAt, editor } = options;
  const workspace = workspaceAt(root, editor);
  const warnings: string[] = [];
  const notes = new AgentNotes(
    workspace,
    () => path,
    seenAt,
    (text) => warnings.push(text),
  );
  const context = { callId: "1", workspace, signal: new AbortController().signal, budgetTokens: 2000, progress() {} };
  return {
    notes,
    workspace,
    warnings,
    call: async (input: object) => (await notes.tool.prepare(notes.tool.input.parse(input), context)).run(),
    read: () => readFileSync(join(root, path), "utf8"),
    write: (text: string) => writeFileSync(join(root, path), text),
  };
}

export const numbered = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => `${line(n + 1)}\n`).join("");
