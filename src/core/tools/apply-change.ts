import { type LineRange, lineChanges, mergeChanges } from "../base/line-changes";
import { FileChangedError } from "../workspace/file-errors";
import { versionOf } from "./file-version";
import type { CallContext, PreparedCall, ToolOutput } from "./tool";

const MAX_PROBLEMS = 10;
const MAX_RANGES = 10;

type Change = NonNullable<ToolOutput["changed"]>;

/**
 * An edit that waits for approval. The user may type in the file meanwhile: their typing is kept, and only the lines
 * that they were shown change. `shown` gives the text whose line numbers the model knows.
 */
export const preparedEdit = (
  context: CallContext,
  { path, before, after }: Required<Change>,
  shown: (text: string) => string = (text) => text,
): PreparedCall => ({
  access: { kind: "edit", path, before, after },
  async run() {
    const { workspace } = context;
    const label = workspace.label(path);
    const now = await workspace.readText(path);
    if (now === undefined) throw new FileChangedError(label);
    const merged = now === before ? after : await mergeChanges(before, after, now);
    if (merged === undefined) throw new FileChangedError(label);
    const ranges = await changedRanges(shown(now), shown(merged));
    const output = await applyChange(
      context,
      { path, before: now, after: merged },
      `Edited ${label}${listed(ranges)}.`,
    );
    // Knowing the passage that it edited does not mean that the model knows the rest.
    const version = context.hasSeen?.(path, now) ? versionOf(merged) : undefined;
    return { ...output, facts: { version, ranges: ranges.slice(0, MAX_RANGES) } };
  },
});

/** Makes the change. The errors that it caused in the editor follow the `report`. */
export async function applyChange({ workspace }: CallContext, changed: Change, report: string): Promise<ToolOutput> {
  const { path, before, after } = changed;
  const newProblems = workspace.editor?.watchProblems(path);
  await workspace.change(path, before, after);
  // The file has changed by now, so nothing may make the call look failed.
  const problems = (await newProblems?.().catch(() => [])) ?? [];
  const lines = [report];
  if (workspace.editor?.staleFiles().includes(path)) lines.push("Not on disk until the user saves their own typing.");
  if (problems.length > 0) lines.push("New errors:", ...problems.slice(0, MAX_PROBLEMS));
  if (problems.length > MAX_PROBLEMS) lines.push(`and ${problems.length - MAX_PROBLEMS} more`);
  return { text: lines.join("\n"), changed };
}

/** Where the changes lie in the new text, counted from 1. Those a line or two apart count as one. */
async function changedRanges(before: string, after: string): Promise<LineRange[]> {
  const ranges: LineRange[] = [];
  const lines = linesIn(after);
  let shift = 1;
  for (const { start, removed, added } of await lineChanges(linesIn(before), lines)) {
    const first = Math.min(start + shift, lines.length);
    const last = first + Math.max(0, added.length - 1);
    const previous = ranges.at(-1);
    if (previous && first - previous[1] <= 3) previous[1] = last;
    else ranges.push([first, last]);
    shift += added.length - removed.length;
  }
  return ranges;
}

/** A final line break begins no further line. */
const linesIn = (text: string): string[] => text.replace(/\n$/, "").split("\n");

function listed(ranges: LineRange[]): string {
  if (ranges.length === 0) return "";
  const names = ranges.slice(0, MAX_RANGES).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return `:${names.join(", ")}${ranges.length > MAX_RANGES ? ` and ${ranges.length - MAX_RANGES} more places` : ""}`;
}
