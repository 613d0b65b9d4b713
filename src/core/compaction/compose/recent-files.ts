import type { LineRange } from "../../base/line-changes";
import { estimateTokens } from "../../base/tokens";
import { is } from "../../context/items";
import type { Window } from "../../context/window";
import type { CompactionReport } from "../../journal/entries";
import type { Workspace } from "../../workspace/workspace";
import type { Plan } from "../plan";

const MAX_FILES = 5;
/** Shown on each side of an edit, which also makes up for lines that have moved since. */
const MARGIN_LINES = 12;

export interface RecentFile {
  label: string;
  text: string;
  /** The lines that were read or edited, latest first. */
  ranges: LineRange[];
}

/** The files last changed, then those last read, in the plan's range that the rest of the window does not show. */
export async function recentFiles(
  window: Window,
  plan: Plan,
  workspace: Workspace,
  notesPath: string,
  redact: (text: string) => Promise<string>,
): Promise<RecentFile[]> {
  const outside = window.items
    .filter(is("result"))
    .filter(({ entry }) => entry.id > plan.through || entry.id < plan.from);
  const shown = new Set([
    workspace.resolve(notesPath),
    ...outside.map(({ entry, cleared }) => !cleared && entry.facts?.read),
  ]);
  const touched = new Map<string, LineRange[]>();
  for (const { entry } of plan.covered.filter(is("result")).reverse()) {
    const { read, changed, ranges = [] } = entry.facts ?? {};
    const path = read ?? changed;
    if (!path || shown.has(path) || entry.media) continue;
    const margin = changed ? MARGIN_LINES : 0;
    const widened = ranges.map(([first, last]): LineRange => [Math.max(1, first - margin), last + margin]);
    touched.set(path, [...(touched.get(path) ?? []), ...widened]);
  }
  const edited = new Set(plan.covered.filter(is("result")).map(({ entry }) => entry.facts?.changed));
  const byClaim = [...touched].sort(([a], [b]) => Number(edited.has(b)) - Number(edited.has(a)));
  const files: RecentFile[] = [];
  for (const [path, ranges] of byClaim.slice(0, MAX_FILES)) {
    // Resolved again: a path may have become a link to something that the tools may not read.
    if (workspace.resolve(path) !== path || !workspace.contains(path) || !workspace.searchable(path)) continue;
    const text = await workspace.readText(path).catch(() => undefined);
    if (text !== undefined) files.push({ label: workspace.label(path), text: await redact(text), ranges });
  }
  return files;
}

/** Each file whole if it fits in `each`, else the ranges that were worked on last, else its name. */
export function recentFilesText(files: RecentFile[], tokens: number, each: number, report: CompactionReport): string {
  let left = tokens;
  const texts = files.map(({ label, text, ranges }) => {
    const room = Math.min(left, each);
    const shown = estimateTokens(text) <= room ? text : rangesText(text.split("\n"), ranges, room) || undefined;
    if (shown === undefined) return `Recent file, left out for lack of room: ${label}`;
    left -= estimateTokens(shown);
    report.reread.push(label);
    return `Recent file, freshly read${shown === text ? "" : " in part"}: ${label}\n${shown}`;
  });
  return texts.join("\n\n");
}

function rangesText(lines: string[], ranges: LineRange[], tokens: number): string {
  const render = (some: LineRange[]) =>
    merged(some)
      .filter(([first]) => first <= lines.length)
      .map(
        ([first, last]) =>
          `[lines ${first}-${Math.min(last, lines.length)}]\n${lines.slice(first - 1, last).join("\n")}`,
      )
      .join("\n");
  const chosen: LineRange[] = [];
  for (const range of ranges) if (estimateTokens(render([...chosen, range])) <= tokens) chosen.push(range);
  return render(chosen);
}

function merged(ranges: LineRange[]): LineRange[] {
  const joined: LineRange[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else joined.push([first, last]);
  }
  return joined;
}
