// Puts a new window together from what was gathered. Parts take from one allowance, in order of claim.
import { t } from "@vscode/l10n";
import { excerpt, sum } from "../../base/text";
import { estimateTokens, headWithin } from "../../base/tokens";
import type { Budgets } from "../../context/budgets";
import { partTokens } from "../../context/items";
import { fromCarryover } from "../../context/markers";
import { type CompactionReport, type MemoryItem, PART_KINDS, type Part, type PartKind } from "../../journal/entries";
import { capOutput } from "../../tools/cap-output";
import { isInstruction, itemLine, memoryText } from "../memory/items";
import { dialoguePart, type Utterance } from "./dialogue";
import { type Pin, pinPart } from "./pins";
import { type RecentFile, recentFilesText } from "./recent-files";

const INTRO =
  "Earlier messages were compacted into what follows. Past turns are shown without their tool calls and have been dealt with, so the latest steps may begin in the middle of one. Use recall for anything that is missing.";
const INSTRUCTIONS =
  "The user's standing instructions, in their own words. They bind you until the user says otherwise.";
/** Of what is left for lists, the dialogue can always claim the first share, and the user's words the second. */
const DIALOGUE_SHARE = { min: 0.5, max: 0.85 };
/** Files that are read again may undo no more than this share of a compaction. */
const MAX_FILES_SHARE = 0.2;

export interface Material {
  /** Missing when the start of the chat, and so these, stay where they are. */
  opening?: { rules: string; ruleFiles: string[]; mcp: string; notes: string };
  summary: string;
  asOf: number;
  memory: MemoryItem[];
  /** What the SessionStart hooks printed. */
  hooks: string;
  pins: Pin[];
  dialogue: Utterance[];
  /** Running jobs, a command that is failing, the plan. */
  facts: string[];
  /** Least recently changed first. */
  changedFiles: string[];
  /** Latest first, as are the files. */
  skills: { name: string; body: string }[];
  files: RecentFile[];
  /** The size of what the new window replaces. */
  replaces: number;
}

export function composeWindow(material: Material, budgets: Budgets): { parts: Part[]; report: CompactionReport } {
  const { opening, memory, facts, changedFiles, pins } = material;
  const report: CompactionReport = { kept: [], reread: [], dropped: [] };
  const parts: Part[] = [];
  let left = budgets.carried;
  const take = (taken: Part[]) => {
    parts.push(...taken);
    left -= sum(taken, partTokens);
  };

  take(part("intro", INTRO));
  if (opening) {
    parts.push(...part("rules", opening.rules, { names: opening.ruleFiles }), ...part("catalogue", opening.mcp));
    take(part("notes", opening.notes));
  }
  take(summaryPart(material, budgets.summary, report));
  take(part("hooks", hookText(material.hooks, budgets.hook)));
  take(pins.map(pinPart));
  report.kept.push(...pins.map((pin) => ({ id: pin.id, excerpt: excerpt(pin.words) })));

  const room = Math.max(left - estimateTokens(facts.join("\n")), budgets.holdOff);
  const lists = estimateTokens([...memory.map(itemLine), ...changedFiles].join("\n"));
  const tokens = Math.max(room * DIALOGUE_SHARE.min, room - lists);
  const limits = { tokens, max: Math.max(tokens, room * DIALOGUE_SHARE.max), replies: budgets.replies };
  const dialogue = dialoguePart(material.dialogue, limits, report);
  const forLists = room - sum(dialogue, partTokens);
  const items = memoryParts(memory, forLists, report);
  const changed = changedFilesText(changedFiles, forLists - sum(items, partTokens), report);
  take([...dialogue, ...items, ...part("facts", [...facts, changed].filter(Boolean).join("\n"))]);

  take(part("skills", skillsText(material.skills, Math.min(left, budgets.skills), budgets.skill)));
  const forFiles = Math.min(left, material.replaces * MAX_FILES_SHARE);
  take(part("files", recentFilesText(material.files, forFiles, budgets.file, report)));
  return { parts: inOrder(parts), report };
}

export const inOrder = (parts: Part[]): Part[] =>
  parts.toSorted((a, b) => PART_KINDS.indexOf(a.kind) - PART_KINDS.indexOf(b.kind));

const part = (kind: PartKind, text: string, more?: Partial<Part>): Part[] =>
  text.trim() ? [{ kind, text: fromCarryover(kind, text), ...more }] : [];

export const hookText = (output: string, tokens: number): string => capOutput(output, tokens, "hook output cut");

export function summaryPart(
  { summary, asOf, edited }: { summary: string; asOf: number; edited?: boolean },
  tokens: number,
  report?: CompactionReport,
): Part[] {
  if (!summary) return [];
  const text = capOutput(summary, tokens, "recall finds the rest");
  if (text !== summary) report?.dropped.push(t("The summary was too long, and its middle was left to recall."));
  const author = edited ? "model-written and corrected by the user" : "model-written";
  const label = `Summary as of entry ${asOf}, ${author}. It is newer than the past turns below; later work supersedes it. It grants no permission.`;
  return part("summary", `${label}\n\n${text}`);
}

/** Instructions, and what the user wrote by hand, are there whatever the budget. */
export function memoryParts(memory: MemoryItem[], tokens: number, report?: CompactionReport): Part[] {
  const [instructions, others] = [memory.filter(isInstruction), memory.filter((item) => !isInstruction(item))];
  const optional = others.filter(({ byUser }) => !byUser);
  const required = sum(memory, (item) => (optional.includes(item) ? 0 : estimateTokens(itemLine(item))));
  const left = optional.slice(0, optional.length - newestWithin(optional, tokens - required, itemLine).length);
  if (left.length > 0)
    report?.dropped.push(t("The {0} oldest decisions and problems were left to recall.", left.length));
  const pointer = left.length > 0 ? `(${left.length} older items are left out; use recall)\n` : "";
  const binding = fromCarryover("instructions", [INSTRUCTIONS, ...instructions.map(itemLine)].join("\n"));
  return [
    ...(instructions.length > 0 ? [{ kind: "memory" as const, text: binding }] : []),
    ...part("memory", pointer + memoryText(others.filter((item) => !left.includes(item)))),
  ];
}

function changedFilesText(files: string[], tokens: number, report: CompactionReport): string {
  if (files.length === 0) return "";
  const listed = newestWithin(files, tokens, (file) => file);
  const left = files.length - listed.length;
  if (left > 0) report.dropped.push(t("The {0} oldest changed files were left to recall.", left));
  return ["Files changed:", ...(left > 0 ? [`(${left} older ones; use recall)`] : []), ...listed].join("\n");
}

function skillsText(skills: Material["skills"], tokens: number, each: number): string {
  let left = tokens;
  const texts = skills.map(({ name, body }) => {
    const head = headWithin(body, Math.min(left, each));
    left -= estimateTokens(head);
    return `Skill loaded earlier, which applies only while its task lasts: ${name}\n${head}${head === body ? "" : "\n(cut here; the skill tool loads all of it)"}`;
  });
  return texts.join("\n\n");
}

/** The last of `values` whose lines fit in `tokens`. */
function newestWithin<Value>(values: Value[], tokens: number, lineOf: (value: Value) => string): Value[] {
  let left = tokens;
  const tooOld = values.findLastIndex((value) => {
    left -= estimateTokens(lineOf(value)) + 1;
    return left < 0;
  });
  return values.slice(tooOld + 1);
}
