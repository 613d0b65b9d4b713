/** A change to a text, as a user reads it. */
export interface LineDiff {
  added: number;
  removed: number;
  /** Each begins with "+", "-" or a space. "@" alone stands for lines left out between two changes. */
  lines: string[];
  /** There is more than `lines` holds. */
  cut?: boolean;
}

const CONTEXT_LINES = 2;
const MAX_LINE_CHARACTERS = 1000;
/** Matching costs the square of this. Past it, all from the first change to the last counts as replaced. */
const MAX_MATCHED_CHANGES = 1000;

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

export async function lineDiff(before: string, after: string, maxLines: number): Promise<LineDiff> {
  const [old, now] = [linesOf(before), linesOf(after)];
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, now.length);
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [gone, come] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const { diffArrays } = await import("diff");
  const parts: { value: string[]; added?: boolean; removed?: boolean }[] = [
    { value: old.slice(0, head).slice(-CONTEXT_LINES) },
    ...(diffArrays(gone, come, { maxEditLength: MAX_MATCHED_CHANGES }) ?? [
      { value: gone, removed: true },
      { value: come, added: true },
    ]),
    { value: old.slice(old.length - tail).slice(0, CONTEXT_LINES) },
  ];

  const diff: LineDiff = { added: 0, removed: 0, lines: [] };
  const show = (sign: string, lines: string[]) => {
    const shown = lines.slice(0, maxLines - diff.lines.length);
    diff.lines.push(...shown.map((line) => sign + line.slice(0, MAX_LINE_CHARACTERS)));
    if (shown.length < lines.length || shown.some((line) => line.length > MAX_LINE_CHARACTERS)) diff.cut = true;
  };
  for (const { value, added, removed } of parts) {
    if (added || removed) {
      diff[added ? "added" : "removed"] += value.length;
      show(added ? "+" : "-", value);
    } else if (value.length <= 2 * CONTEXT_LINES) show(" ", value);
    else {
      show(" ", value.slice(0, CONTEXT_LINES));
      show("@", [""]);
      show(" ", value.slice(-CONTEXT_LINES));
    }
  }
  return diff;
}
