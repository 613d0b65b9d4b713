import { estimateTokens, headWithin, tailWithin } from "../base/tokens";
import { lineAt, TROUBLE, wholeLines } from "./lines";

const HEAD_SHARE = 0.25;
const TAIL_SHARE = 0.35;
const GAP = "[...]\n";
const MAX_LINE_TOKENS = 120;
/** An error's place or cause is usually on the lines just after it. */
const LINES_AFTER = 2;

/** Unchanged if it fits; else its head, the error lines of its middle and its tail, with `pointer` where it is cut. */
export function capOutput(text: string, tokens: number, pointer: string): string {
  if (headWithin(text, tokens).length === text.length) return text;
  const notice = (lines: number) => `\n[${lines} ${lines === 1 ? "line" : "lines"} cut; ${pointer}]\n`;
  const room = tokens - estimateTokens(notice(text.length));
  if (room <= 0) return pointer;

  const head = preferring(wholeLines, headWithin(text, room * HEAD_SHARE));
  const shortTail = preferring(fromLineStart, tailWithin(text, room * TAIL_SHARE));
  const spare = room - estimateTokens(head) - estimateTokens(shortTail);
  const errors = errorLines(text.slice(head.length, text.length - shortTail.length), spare);
  // With no errors to show, their share goes to the tail.
  const tail = errors ? shortTail : preferring(fromLineStart, tailWithin(text, room - estimateTokens(head)));
  const cut = text.slice(head.length, text.length - tail.length);
  return head.replace(/\n$/, "") + notice(lineAt(cut, cut.length - 1)) + errors + tail;
}

const fromLineStart = (tail: string): string => tail.slice(tail.indexOf("\n") + 1);

/** A cut between lines reads better, but is not worth most of the text. */
function preferring(trim: (text: string) => string, text: string): string {
  const trimmed = trim(text);
  return trimmed.length * 2 >= text.length ? trimmed : text;
}

/** Failures come before warnings, and both before the lines that follow them. A repeated line is shown once. */
function errorLines(middle: string, tokens: number): string {
  const lines = middle.split("\n");
  const firstOfEach = new Map<string, number>();
  lines.forEach((line, index) => {
    if (TROUBLE.test(line) && !firstOfEach.has(line)) firstOfEach.set(line, index);
  });
  const ranked = [...firstOfEach].map(([line, index]) => ({ index, rank: rankOf(line) }));
  const following = ranked
    .filter(({ rank }) => rank === 0)
    .flatMap(({ index }) => Array.from({ length: LINES_AFTER }, (_, after) => ({ index: index + after + 1, rank: 1 })));

  const chosen = new Map<number, string>();
  let left = tokens;
  for (const { index } of ranked.concat(following).sort((a, b) => a.rank - b.rank)) {
    const line = lines[index];
    if (!line || chosen.has(index)) continue;
    const shown = `${excerpt(line, Math.min(MAX_LINE_TOKENS, tokens / 2))}\n`;
    left -= estimateTokens(shown + GAP);
    if (left < 0) break;
    chosen.set(index, shown);
  }
  return [...chosen]
    .sort(([a], [b]) => a - b)
    .map(([index, line]) => (chosen.has(index + 1) ? line : line + GAP))
    .join("");
}

/** Warnings, and passing tests that merely have "error" in their name, must not crowd out a failure. */
const rankOf = (line: string): number => (/warn|^\s*(ok|PASS|[✓✔√])\s/i.test(line) ? 2 : 0);

/** A long line is shown from just before its telling word. */
function excerpt(line: string, tokens: number): string {
  const head = headWithin(line, tokens);
  if (head.length === line.length) return line;
  const at = line.search(TROUBLE);
  return at < head.length / 2 ? `${head}…` : `…${headWithin(line.slice(Math.max(0, at - 20)).toWellFormed(), tokens)}…`;
}
