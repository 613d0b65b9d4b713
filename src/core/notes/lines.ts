const isBreak = (character: string | undefined): boolean => character === "\n" || character === "\r";

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

/** The line ending that the file uses. */
export const endingOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

export function lineStart(text: string, offset: number): number {
  let at = offset;
  while (at > 0 && !isBreak(text[at - 1])) at--;
  return at;
}

/** Before the line ending. */
export function lineEnd(text: string, offset: number): number {
  let at = Math.min(offset, text.length);
  while (at < text.length && !isBreak(text[at])) at++;
  return at;
}

export function nextLine(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith("\r\n", end) ? 2 : 1));
}

/** Gives the line, counted from 1, of each offset that it is asked about, in rising order. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, end] = [1, lineEnd(text, 0)];
  return (offset) => {
    for (; end < Math.min(offset, text.length); line++) end = lineEnd(text, nextLine(text, end));
    return line;
  };
}

/** The lines of a list item without the indentation that its marker, `prefix`, calls for. */
export function dedented(source: string, prefix: string): string {
  return splitLines(source)
    .map((line) => line.slice(Math.min(prefix.length, line.search(/[^ \t]|$/))))
    .join("\n");
}
