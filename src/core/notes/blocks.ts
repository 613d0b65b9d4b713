import type { Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { dedented, lineEnd, lineStart, splitLines } from "./lines";
import { kindOfHeading } from "./section-names";

/** A heading, a note, or Markdown that is neither. It covers whole lines, without the last line ending. */
export interface Block {
  type: "heading" | "item" | "paragraph" | "table" | "code" | "hidden";
  start: number;
  end: number;
  /** Its own words, without marker, checkbox, indentation or nested items. */
  text: string;
  /** Where they stand, counted from `start`. */
  textFrom: number;
  textTo: number;
  /** Of a heading. */
  depth?: number;
  /** What comes before an item's checkbox or words, such as "  1. ". */
  prefix: string;
  /** Missing without a checkbox. */
  done?: boolean;
  children: Block[];
}

/** Only the block structure matters, and skipping the rest takes a third off the time. */
const SKIPPED = [
  ...["attention", "autolink", "characterEscape", "characterReference", "codeText", "definition"],
  ...["hardBreakEscape", "htmlText", "labelEnd", "labelStartImage", "labelStartLink"],
];
/** The line of dashes below a table's first row. */
const TABLE = /^.*\n[ \t]*(?=.*\|)[|: \t]*-[-|: \t]*(?:\n|$)/;
const LABEL_DEPTH = 6;
/** Items nested deeper than this count as part of their parent. */
const MAX_LEVELS = 20;

/** The top-level blocks of `text` between two line starts. A list gives one block an item. */
export function readBlocks(text: string, from: number, to: number): Block[] {
  // A word processor or an input method puts its own kind of space after a marker.
  const slice = text.slice(from, to).replace(/^([ \t]*(?:#+|[-+*]|\d+[.)]))[\u00a0\u3000]/gm, "$1 ");
  // The added line keeps the parser from dropping a zero-width space at the start, which would move every offset.
  const root = fromMarkdown(`\n${slice}`, { extensions: [{ disable: { null: SKIPPED } }] });
  const startOf = (node: Nodes) => from - 1 + (node.position?.start.offset ?? 0);
  const endOf = (node: Nodes) => {
    let end = from - 1 + (node.position?.end.offset ?? 0);
    while (end > startOf(node) + 1 && /[ \t\r\n]/.test(text.charAt(end - 1))) end--;
    return end;
  };

  function block(type: Block["type"], node: Nodes, textStart = startOf(node), textEnd = endOf(node)): Block {
    const start = lineStart(text, startOf(node));
    const words = splitLines(text.slice(textStart, textEnd)).join("\n");
    const [textFrom, textTo] = [textStart - start, textEnd - start];
    return { type, start, end: lineEnd(text, endOf(node)), text: words, textFrom, textTo, prefix: "", children: [] };
  }

  function item(node: Extract<Nodes, { type: "listItem" }>, level: number): Block {
    const firstLineEnd = lineEnd(text, startOf(node));
    const nested = node.children.filter((child) => child.type === "list" && startOf(child) > firstLineEnd);
    const own = node.children.slice(0, nested[0] && node.children.indexOf(nested[0]));
    const [marker = ""] = /^\s*(\d+[.)]|[-+*])\s*/.exec(text.slice(startOf(node), firstLineEnd)) ?? [];
    const markerEnd = startOf(node) + marker.length;
    const [box = "", tick] = /^\[([ xX])\](?:\s+|$)/.exec(text.slice(markerEnd, firstLineEnd)) ?? [];
    const textStart = markerEnd + box.length;
    const last = own.at(-1);
    const found = block("item", node, textStart, Math.max(textStart, last ? endOf(last) : 0));
    const prefix = text.slice(found.start, markerEnd);
    return {
      ...found,
      text: dedented(found.text, prefix).trim(),
      prefix,
      done: tick === undefined ? undefined : tick !== " ",
      children: level < MAX_LEVELS ? nested.flatMap((list) => read(list, level + 1)) : [],
    };
  }

  function read(node: RootContent, level: number): Block[] {
    if (node.type === "list") return node.children.map((child) => item(child, level));
    if (node.type === "heading") {
      const [first, last] = [node.children[0], node.children.at(-1)];
      const title = first && last ? block("heading", node, startOf(first), endOf(last)) : undefined;
      return [{ ...(title ?? { ...block("heading", node), text: "" }), depth: node.depth }];
    }
    if (node.type === "code") return [block("code", node)];
    if (node.type !== "paragraph" && node.type !== "blockquote") return [block("hidden", node)];
    const paragraph = block("paragraph", node);
    if (TABLE.test(paragraph.text)) return [{ ...paragraph, type: "table" }];
    // "**Decisions**" or "Next steps:" on a line of its own is a heading to whoever typed it.
    if (/^(\*\*.*\*\*|.*[:：]|#.*|【.*】|■.*)$/.test(paragraph.text) && kindOfHeading(paragraph.text))
      return [{ ...paragraph, type: "heading", depth: LABEL_DEPTH }];
    return [paragraph];
  }

  return root.children.flatMap((node) => read(node, 0));
}
