/** Comparing takes time in the square of this. Past it, all that lies between the first and last change counts as one. */
const MAX_COMPARED_CHANGES = 1000;

/** Counted from 1. */
export type LineRange = [first: number, last: number];

/** `start` is the index, from 0, of the first removed line in the old text. */
export interface LineChange {
  start: number;
  removed: string[];
  added: string[];
}

/** The one stretch of lines that covers every difference. */
export function changedStretch(old: string[], next: string[]): LineChange {
  const shorter = Math.min(old.length, next.length);
  let start = 0;
  while (start < shorter && old[start] === next[start]) start++;
  let same = 0;
  while (start + same < shorter && old.at(-1 - same) === next.at(-1 - same)) same++;
  return { start, removed: old.slice(start, old.length - same), added: next.slice(start, next.length - same) };
}

/** Each stretch of lines that differs, in order. */
export async function lineChanges(old: string[], next: string[]): Promise<LineChange[]> {
  const whole = changedStretch(old, next);
  const sizes = [whole.removed.length, whole.added.length];
  if (sizes.every((size) => size === 0)) return [];
  if (sizes.includes(0) || sizes.every((size) => size === 1)) return [whole];
  const { diffArrays } = await import("diff");
  const parts = diffArrays(whole.removed, whole.added, { maxEditLength: MAX_COMPARED_CHANGES });
  if (!parts) return [whole];
  const changes: LineChange[] = [];
  let line = whole.start;
  let open: LineChange | undefined;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (!open) changes.push({ start: line, removed: [], added: [] });
      open = changes.at(-1) as LineChange;
      open[added ? "added" : "removed"] = value;
    } else open = undefined;
    if (!added) line += value.length;
  }
  return changes;
}

/** The text with both sets of changes to `base`. Undefined if they touch the same lines. */
export async function mergeChanges(base: string, ours: string, theirs: string): Promise<string | undefined> {
  const lines = base.split("\n");
  const changes = (await Promise.all([ours, theirs].map((text) => lineChanges(lines, text.split("\n"))))).flat();
  changes.sort((a, b) => a.start - b.start || a.removed.length - b.removed.length);
  const merged: string[][] = [];
  let done = 0;
  for (const { start, removed, added } of changes) {
    if (start < done) return undefined;
    merged.push(lines.slice(done, start), added);
    done = start + removed.length;
  }
  return merged.flat().concat(lines.slice(done)).join("\n");
}
