import { t } from "@vscode/l10n";
import type { Scope } from "../agent/scope";
import { exactTokens, excerpt } from "../base/text";
import type { ContextEntry, PartKind } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import { type Item, sharesOf } from "./items";
import type { Category } from "./usage";

export interface Occupant {
  id: number;
  label: string;
  category: Category;
  /** The server's. */
  tokens: number;
}

/** What the user calls each kind of text that Carryover adds. */
export function partLabel(kind: PartKind | ContextEntry["source"]): string {
  const labels: Partial<Record<typeof kind, string>> = {
    rules: t("Rules files"),
    "scoped-rules": t("Rules files"),
    catalogue: t("MCP servers"),
    mcp: t("MCP servers"),
    notes: t("Notes"),
    summary: t("Summary"),
    carried: t("Decisions and open problems"),
    ledger: t("Changed files, jobs and plan"),
    files: t("Recent files"),
    skills: t("Skills"),
    skill: t("Skills"),
    hooks: t("Hook output"),
    hook: t("Hook output"),
    pins: t("Pins"),
    pin: t("Pins"),
    user: t("Your messages"),
  };
  return labels[kind] ?? t("Instructions");
}

function labelOf({ entry }: Item): string {
  if (entry.type === "result") return excerpt(`${entry.tool} ${entry.target}`);
  if (entry.type !== "context") return excerpt(entryText(entry));
  return entry.names?.length && entry.source !== "pin" ? excerpt(entry.names.join(", ")) : partLabel(entry.source);
}

/** The `count` largest things in the window, largest first. */
export function largestOccupants({ state, meter }: Scope, count: number): Occupant[] {
  const all = state.window.items.flatMap((item) =>
    sharesOf(item).map(([category, tokens], at) => ({
      item,
      category,
      tokens,
      part: item.entry.type === "compaction" ? item.entry.parts[at] : undefined,
    })),
  );
  return all
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, count)
    .map(({ item, category, tokens, part }) => ({
      id: item.entry.id,
      label: part ? excerpt(part.names?.join(", ") || partLabel(part.kind)) : labelOf(item),
      category,
      tokens: meter.scaled(tokens),
    }));
}

/** A sentence that names what takes the most room, repeats of one file or command added up. */
export function whatFills(scope: Scope): string {
  const { meter } = scope;
  const totals = new Map([[t("the system prompt and tools"), meter.scaled(meter.fixed.system + meter.fixed.tools)]]);
  for (const { label, tokens } of largestOccupants(scope, 200)) totals.set(label, (totals.get(label) ?? 0) + tokens);
  const top = [...totals].sort((a, b) => b[1] - a[1]).slice(0, 3);
  return t("Most room is taken by: {0}.", top.map(([label, tokens]) => `${label} (${exactTokens(tokens)})`).join(", "));
}
