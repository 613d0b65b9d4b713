/** The number, from 1, of the line that holds `index`. */
export function lineAt(text: string, index: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < index; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** The index `count` lines on from `from`, or the end of the text. */
export function skipLines(text: string, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0 && at < text.length; left--) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

/** Drops the last line of a text that was cut, unless it is the only one. */
export const wholeLines = (head: string): string => head.slice(0, head.lastIndexOf("\n") + 1) || head;
