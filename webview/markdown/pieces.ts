// Cuts a growing Markdown text into pieces that no longer change, so that each chunk parses only the open end.
import type { Token } from "markdown-it";
import { parser } from "./parser";

export interface Piece {
  source: string;
  /** It goes on with a block that was cut for its length. */
  continued: boolean;
}

export interface Pieces {
  settled: Piece[];
  open: Piece;
  /** How much of the text the pieces hold. */
  length: number;
}

export const NO_PIECES: Pieces = { settled: [], open: { source: "", continued: false }, length: 0 };

/** Whole blocks settle once they come to this many characters. */
const PIECE = 1000;
/** A single block is cut at this size. */
export const MAX_PIECE = 3000;

/** `text` must begin with the text that `pieces` were made from. */
export function extend(pieces: Pieces, text: string): Pieces {
  const open = { ...pieces.open, source: pieces.open.source + text.slice(pieces.length) };
  const cut = open.source.length > PIECE ? cutOf(open.source) : undefined;
  if (!cut) return { settled: pieces.settled, open, length: text.length };
  return {
    settled: [...pieces.settled, { ...open, source: open.source.slice(0, cut.at) }],
    open: { source: (cut.reopen ?? "") + open.source.slice(cut.at), continued: cut.reopen !== undefined },
    length: text.length,
  };
}

/** With `reopen`, the cut is inside a block, and that text starts the block again. */
function cutOf(source: string): { at: number; reopen?: string } | undefined {
  // A line that is still being written may yet turn out to belong to the block before it.
  const whole = source.slice(0, source.lastIndexOf("\n") + 1);
  const lines = whole.split(/(?<=\n|\r(?!\n))/);
  const startOf = (token?: Token) => lines.slice(0, token?.map?.[0] ?? 0).join("").length;
  const tokens = parser.parse(whole, {});
  const last = tokens.findLast((token) => token.level === 0 && token.map);
  const start = startOf(last);
  if (start >= PIECE) return { at: start };
  if (source.length <= MAX_PIECE) return undefined;
  if (start > 0) return { at: start };

  const item = startOf(tokens.findLast((token) => token.type === "list_item_open" && token.level === 1));
  if (item > 0) return { at: item, reopen: "" };
  const head = lines.slice(0, last?.type === "fence" ? 1 : last?.type === "table_open" ? 2 : 0).join("");
  // The last line stays open, as it may be the one that closes the block.
  const lastLine = whole.length - (lines.at(-1)?.length ?? 0);
  if (lastLine > head.length) return { at: lastLine, reopen: head };
  if (whole.length > head.length) return { at: whole.length, reopen: head };
  const space = source.lastIndexOf(" ") + 1;
  return { at: space > PIECE ? space : source.length, reopen: head };
}
