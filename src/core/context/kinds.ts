import { t } from "@vscode/l10n";
import type { ContextEntry, PartKind } from "../journal/entries";
import type { Category } from "./usage";

type Kind = PartKind | ContextEntry["source"];

/** Each kind of text that Carryover adds to a window: what the meter counts it as, and what the user calls it. */
const KINDS: Record<Kind, [Category, () => string]> = {
  intro: ["summary", () => t("Summary")],
  summary: ["summary", () => t("Summary")],
  memory: ["summary", () => t("Memory")],
  facts: ["summary", () => t("Changed files, jobs and plan")],
  dialogue: ["messages", () => t("Your messages and the replies")],
  pins: ["messages", () => t("Pins")],
  pin: ["messages", () => t("Pins")],
  mode: ["messages", () => t("Reminders")],
  reminder: ["messages", () => t("Reminders")],
  rules: ["rules", () => t("Rules files")],
  "scoped-rules": ["rules", () => t("Rules files")],
  skills: ["rules", () => t("Skills")],
  skill: ["rules", () => t("Skills")],
  hooks: ["rules", () => t("Hook output")],
  hook: ["rules", () => t("Hook output")],
  catalogue: ["mcp", () => t("MCP servers")],
  mcp: ["mcp", () => t("MCP servers")],
  notes: ["notes", () => t("Notes")],
  files: ["output", () => t("Recent files")],
};

export function kindOf(kind: Kind): { category: Category; readonly label: string } {
  const [category, label] = KINDS[kind];
  return {
    category,
    get label() {
      return label();
    },
  };
}
