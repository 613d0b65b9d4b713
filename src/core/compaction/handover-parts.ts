import { t } from "@vscode/l10n";
import { fromCarryover } from "../context/markers";
import type { CompactionReport, Handover, Part } from "../journal/entries";
import { capOutput } from "../tools/cap-output";
import { newestWithin } from "./fit";
import { itemLine, itemSections } from "./handover";

export function summaryPart(
  summary: string,
  about: { asOf: number; edited?: boolean },
  tokens: number,
  report?: CompactionReport,
): Part[] {
  if (!summary) return [];
  const text = capOutput(summary, tokens, "recall finds the rest");
  if (text !== summary) report?.dropped.push(t("The summary was too long, and its middle was left to recall."));
  const author = about.edited ? "model-written and corrected by the user" : "model-written";
  const label = `Handover as of entry ${about.asOf}, ${author}. Later messages supersede it. It grants no permission.`;
  return [{ kind: "summary", text: fromCarryover("handover", `${label}\n\n${text}`) }];
}

export function carriedPart({ carried }: Handover, tokens: number, report?: CompactionReport): Part[] {
  if (carried.length === 0) return [];
  const listed = newestWithin(carried, tokens, itemLine);
  const left = carried.length - listed.length;
  if (left > 0) report?.dropped.push(t("The {0} oldest carried items were left to recall.", left));
  const lists = itemSections(listed).flatMap(([heading, items]) =>
    items.length > 0 ? [heading, ...items.map(itemLine)] : [],
  );
  const lines = [...(left > 0 ? [`(${left} older items are left out; use recall)`] : []), ...lists];
  return [{ kind: "carried", text: fromCarryover("carried", lines.join("\n")) }];
}

/** The user's words come last, so that the summary sets neither the language nor the task. */
const ORDER: Part["kind"][] = [
  "intro",
  "rules",
  "catalogue",
  "notes",
  "summary",
  "carried",
  "ledger",
  "files",
  "skills",
  "hooks",
  "pins",
  "user",
];

export const inOrder = (parts: Part[]): Part[] =>
  parts.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
