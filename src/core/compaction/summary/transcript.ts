import { estimateTokens, headWithin } from "../../base/tokens";
import { type Item, isReasoning, sentText } from "../../context/items";
import { capOutput } from "../../tools/cap-output";

/** Tool output is trimmed first, so that most histories need few pieces. */
const MAX_OUTPUT_TOKENS = 600;

const SPEAKERS = {
  user: "User",
  assistant: "Agent",
  result: "Tool output",
  context: "Program",
  compaction: "Earlier summary",
};

function paragraphOf(item: Item, pieceTokens: number): string {
  const text = item.blocks
    .filter((block) => !isReasoning(block))
    .map(sentText)
    .join("\n");
  const max = item.entry.type === "result" ? Math.min(MAX_OUTPUT_TOKENS, pieceTokens / 8) : Infinity;
  // Quoted, so that nothing in it can pass for another speaker.
  const quoted = capOutput(text, max, "trimmed").replace(/^(?=\[)/gm, " ");
  return item.blocks.length === 0 ? "" : `[${SPEAKERS[item.entry.type]}]\n${quoted}\n\n`;
}

/** The items as plain text, in pieces of at most `pieceTokens`. */
export function transcriptPieces(items: Item[], pieceTokens: number): string[] {
  const pieces = [""];
  let left = pieceTokens;
  for (const item of items) {
    for (let text = paragraphOf(item, pieceTokens); text;) {
      const head = headWithin(text, pieceTokens - 1) || text;
      const tokens = estimateTokens(head);
      if (tokens > left) {
        pieces.push("");
        left = pieceTokens;
      }
      pieces[pieces.length - 1] += head;
      [left, text] = [left - tokens, text.slice(head.length)];
    }
  }
  return pieces;
}
