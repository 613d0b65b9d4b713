import { headWithin } from "../base/tokens";

const HINT_TOKENS = 400;
const MAX_PIECES = 60;
/** How many lines a piece may lie from its expected place, as when a line was left out, and what it then counts for. */
const DRIFT = { lines: 2, weight: 0.7 };
/** With a smaller share of the pieces a place is another passage, and showing it would mislead. */
const LEAST_SHARE = 0.5;
const MAX_DIFFERENCES = 3;
const MAX_QUOTED = 40;

/** Shows the passage that is most like `wanted`, and how it differs, so that the next try needs no read. */
export async function nearestText(text: string, wanted: string): Promise<string> {
  const lines = text.split("\n");
  const wantedLines = wanted.replace(/\n$/, "").split("\n");
  const first = likeliestStart(lines, piecesOf(wantedLines));
  if (first === undefined) return "Read the file again and copy the text exactly.";
  const there = lines.slice(first, first + wantedLines.length).join("\n");
  const shown = headWithin(there, HINT_TOKENS);
  const nearest = `The nearest text, from line ${first + 1}:\n${shown}${shown.length < there.length ? "…" : ""}`;
  return [...(await differences(wantedLines.join("\n"), there)), nearest].join("\n");
}

interface Piece {
  text: string;
  line: number;
}

/** Short runs of characters from all over the text. A few wrong characters spoil only a few of them. */
function piecesOf(lines: string[]): Piece[] {
  const size = Math.max(2, Math.min(10, Math.floor(lines.join("").length / 6)));
  const pieces = lines.flatMap((whole, line) =>
    (whole.trim().match(new RegExp(`.{2,${size}}`, "g")) ?? []).map((text) => ({ text, line })),
  );
  const stride = Math.ceil(pieces.length / MAX_PIECES);
  return pieces.filter((_, index) => index % stride === 0);
}

/** Each piece votes for the starts that would put it on a line that holds it. */
function likeliestStart(lines: string[], pieces: Piece[]): number | undefined {
  const votes = new Float32Array(lines.length);
  const vote = new Float32Array(lines.length);
  const drift = pieces.at(-1)?.line === pieces[0]?.line ? 0 : DRIFT.lines;
  for (const piece of pieces) {
    vote.fill(0);
    lines.forEach((line, index) => {
      if (!line.includes(piece.text)) return;
      const exact = index - piece.line;
      for (let start = Math.max(0, exact - drift); start <= exact + drift && start < lines.length; start++) {
        const gain = Math.max(0, (start === exact ? 1 : DRIFT.weight) - (vote[start] ?? 0));
        vote[start] = (vote[start] ?? 0) + gain;
        votes[start] = (votes[start] ?? 0) + gain;
      }
    });
  }
  const most = votes.reduce((a, b) => Math.max(a, b), 0);
  return most > 0 && most >= pieces.length * LEAST_SHARE ? votes.indexOf(most) : undefined;
}

async function differences(wanted: string, there: string): Promise<string[]> {
  const { diffWordsWithSpace } = await import("diff");
  const parts = diffWordsWithSpace(wanted, there, { maxEditLength: 300 }) ?? [];
  const found = new Set<string>();
  parts.forEach((part, index) => {
    const next = parts[index + 1];
    // `there` is whole lines, so it may start earlier and end later.
    const inserted = part.added && index > 0 && next && !parts[index - 1]?.removed;
    if (part.removed) found.add(difference(part.value, next?.added ? next.value : ""));
    else if (inserted) found.add(difference("", part.value));
  });
  return [...found].slice(0, MAX_DIFFERENCES);
}

const difference = (ours: string, theirs: string): string =>
  `It has ${quoted(ours)} where the file has ${quoted(theirs)}.`;

/** Names the characters that may look like others, or like nothing. */
function quoted(text: string): string {
  if (text === "") return "nothing";
  const shown = text.slice(0, MAX_QUOTED).toWellFormed();
  const codes = [...new Set(shown.match(/\P{ASCII}/gu))]
    .slice(0, MAX_DIFFERENCES)
    .map((character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
  return JSON.stringify(shown) + (codes.length > 0 ? ` (${codes.join(", ")})` : "");
}
