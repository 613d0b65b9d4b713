import { estimateTokens, headWithin, tailWithin } from "../base/tokens";
import { lineAt, wholeLines } from "./lines";
import { FAILURE, routineLines, TROUBLE } from "./log-lines";

const SHARES = { head: 0.25, tail: 0.35 };
/** Where tests have failed, their reports matter more than how the run began. */
const SHARES_WITH_FAILURES = { head: 0.05, tail: 0.1 };
const ANY_FAILURE = new RegExp(FAILURE.source.replace("^\\s*", "^[ \\t]*"), "m");
const GAP = "[...]\n";
const MAX_LINE_TOKENS = 120;

/** Lines are kept in order of rank: that of the line they belong to, plus their distance from it. */
const KINDS = {
  failure: { rank: 0, before: 1, after: 80 },
  /** `go test -v` prints a test's messages above its verdict. */
  goFailure: { rank: 0, before: 40, after: 80 },
  error: { rank: 30, before: 0, after: 2 },
  warning: { rank: 100, before: 0, after: 0 },
};

/** Unchanged if it fits; else its head, the failures in its middle and its tail, with `pointer` where it is cut. */
export function capOutput(text: string, tokens: number, pointer: string): string {
  if (headWithin(text, tokens).length === text.length) return text;
  const notice = (lines: number) => `\n[${lines} ${lines === 1 ? "line" : "lines"} cut; ${pointer}]\n`;
  const room = tokens - estimateTokens(notice(text.length));
  if (room <= 0) return pointer;

  const shares = ANY_FAILURE.test(text) ? SHARES_WITH_FAILURES : SHARES;
  const head = preferring(wholeLines, headWithin(text, room * shares.head));
  const tailOf = (size: number) => preferring(fromLineStart, tailWithin(text.slice(head.length), size));
  const middleOf = (tail: string) => text.slice(head.length, text.length - tail.length);
  const spare = room - estimateTokens(head);
  let tail = tailOf(room * shares.tail);
  let errors = errorLines(head, middleOf(tail), spare - estimateTokens(tail));
  // What the errors leave of their share goes to the tail.
  const longTail = tailOf(spare - estimateTokens(errors));
  if (longTail.length > tail.length * 1.5) {
    tail = longTail;
    errors &&= errorLines(head, middleOf(tail), spare - estimateTokens(tail));
  }
  const cut = middleOf(tail);
  return head.replace(/\n$/, "") + notice(lineAt(cut, cut.length - 1)) + errors + tail;
}

const fromLineStart = (tail: string): string => tail.slice(tail.indexOf("\n") + 1);

/** A cut between lines reads better, but is not worth most of the text. */
function preferring(trim: (text: string) => string, text: string): string {
  const trimmed = trim(text);
  return trimmed.length * 2 >= text.length ? trimmed : text;
}

/** The lines of `middle` that matter most. A failure's report may have begun in the `head`. */
function errorLines(head: string, middle: string, tokens: number): string {
  const headLines = head.split("\n").slice(0, -1);
  const lines = headLines.concat(middle.split("\n"));
  const chosen = new Map<number, string>();
  let left = tokens;
  for (const [index] of [...rankLines(lines)].sort((a, b) => a[1] - b[1] || a[0] - b[0])) {
    if (index < headLines.length) continue;
    const shown = `${excerpt(lines[index] ?? "", Math.min(MAX_LINE_TOKENS, tokens / 2))}\n`;
    const neighbours = Number(chosen.has(index - 1)) + Number(chosen.has(index + 1));
    left -= estimateTokens(shown) + (1 - neighbours) * estimateTokens(GAP);
    if (left < 0) break;
    chosen.set(index, shown);
  }
  return [...chosen]
    .sort(([a], [b]) => a - b)
    .map(([index, line]) => (chosen.has(index + 1) ? line : line + GAP))
    .join("");
}

/** Every failure gets its first lines before any gets its last. A report ends where passing tests go on. */
function rankLines(lines: string[]): Map<number, number> {
  const routine = routineLines(lines);
  const ranks = new Map<number, number>();
  const seen = new Set<string>();
  lines.forEach((line, index) => {
    const kind = routine[index] ? undefined : kindOf(line);
    // Two failures can open with the same line, but a message that is logged over and over is shown once.
    if (!kind || (kind.rank > 0 && seen.has(line))) return;
    seen.add(line);
    for (const [step, reach] of [[1, kind.after] as const, [-1, kind.before] as const])
      for (let distance = 0; distance <= reach && routine[index + step * distance] === false; distance++) {
        const at = index + step * distance;
        const rank = kind.rank + distance + (LIBRARY_FRAME.test(lines[at] ?? "") ? KINDS.warning.rank : 0);
        ranks.set(at, Math.min(rank, ranks.get(at) ?? rank));
      }
  });
  return ranks;
}

const LIBRARY_FRAME = /[( ]node:(internal|async_hooks)|^\s*(at|❯) .*node_modules/;

function kindOf(line: string) {
  if (FAILURE.test(line)) return line.includes("--- FAIL") ? KINDS.goFailure : KINDS.failure;
  if (!TROUBLE.test(line)) return undefined;
  return /warn|^\s*ok\s/i.test(line) ? KINDS.warning : KINDS.error;
}

/** A long line is shown from just before its telling word. */
function excerpt(line: string, tokens: number): string {
  const head = headWithin(line, tokens);
  if (head.length === line.length) return line;
  const at = line.search(TROUBLE);
  return at < head.length / 2 ? `${head}…` : `…${headWithin(line.slice(Math.max(0, at - 20)).toWellFormed(), tokens)}…`;
}
