import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Block, SectionKind } from "../../core";
import { countOf, notesUnder } from "../../core";
import { keyOf, type NoteRow, type Row, titleOf } from "./rows";

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

export const SECTION_ICONS: Record<SectionKind, string> = { decisions: "law", open: "issues", next: "checklist" };
const LABEL_CHARACTERS = 300;
const TOOLTIP_CHARACTERS = 20_000;

export function treeItemOf(row: Row): vscode.TreeItem {
  const click = (name: string) => ({ command: `carryover.notes.${name}`, title: "", arguments: [row] });
  const icon = (name: string) => new vscode.ThemeIcon(name);
  switch (row.type) {
    case "problem":
      return { label: row.text, tooltip: row.text, iconPath: icon("warning") };
    case "more":
      return { label: t("Show more ({0} hidden)", row.hidden), iconPath: icon("ellipsis"), command: click("showMore") };
    case "folder":
      return {
        id: idOf(row.file.path, row.outline.blocks),
        label: row.name,
        description: counted(notesUnder(row.outline.root)),
        tooltip: row.file.path,
        iconPath: icon("root-folder"),
        contextValue: "folder",
        collapsibleState: row.outline.blocks.length > 0 ? Expanded : None,
      };
    case "section": {
      const { section } = row;
      const [label, description] = [plain(titleOf(section)), counted(notesUnder(section))];
      // Only the standard sections open by themselves, or a long journal would send every note to the tree.
      const opened = section.kind || section.sections.some(({ kind }) => kind) ? Expanded : Collapsed;
      return {
        id: idOf(keyOf(row), [...section.notes, ...section.sections]),
        label,
        description,
        tooltip: label,
        accessibilityInformation: { label: `${label}, ${description}` },
        iconPath: icon(section.kind ? SECTION_ICONS[section.kind] : "list-unordered"),
        contextValue: "section",
        collapsibleState: section.notes.length + section.sections.length > 0 ? opened : None,
      };
    }
    case "note":
      return { ...noteItem(row), command: click("reveal") };
  }
}

function noteItem(row: NoteRow): vscode.TreeItem {
  const { type, text, done, children } = row.note;
  const label = plain(wordsToShow(row.note)) || t("(empty)");
  const resolvable = (type === "item" || type === "paragraph") && !done;
  const traits = [
    type,
    resolvable && "open",
    resolvable && done === undefined && row.within.kind === "open" && "plain",
  ];
  return {
    id: idOf(keyOf(row), children),
    label,
    description: children.length > 0 ? counted(children) : undefined,
    tooltip: text.slice(0, TOOLTIP_CHARACTERS),
    accessibilityInformation: { label },
    checkboxState: done === undefined ? undefined : done ? Checked : Unchecked,
    iconPath:
      done === undefined
        ? new vscode.ThemeIcon(type === "code" || type === "table" ? type : "circle-small-filled")
        : undefined,
    contextValue: ["note", ...traits].filter(Boolean).join(" "),
    collapsibleState: children.length === 0 ? None : done ? Collapsed : Expanded,
  };
}

function wordsToShow({ type, text }: Block): string {
  if (type === "code") return text.replace(/^\s*(```|~~~).*/gm, "");
  // A table goes by its first row.
  return type === "table" ? text.replace(/\|?\s*\n.*|^\s*\|/gs, "") : text;
}

function counted(notes: Block[]): string {
  const { done, total } = countOf(notes);
  return done === undefined ? String(total) : t("{0} of {1}", done, total);
}

/** One line, without the commonest inline Markdown. */
export const plain = (markdown: string): string =>
  markdown
    .slice(0, LABEL_CHARACTERS)
    .replace(/`([^`]+)`|\*\*([^*]+)\*\*|\[([^\]]+)\]\([^)]+\)/g, "$1$2$3")
    .replace(/\s+/g, " ")
    .trim();

/** VS Code keeps a row that it knows collapsed, so one that gains its first child has to become a new row. */
const idOf = (key: string, children: unknown[]): string =>
  createHash("sha256")
    .update(`${children.length > 0} ${key}`)
    .digest("base64url");
