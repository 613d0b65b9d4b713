import type { Nodes } from "mdast";

/** `@path` at the start of a word. A space in the path is written `\ `. */
const IMPORT = /(?<![^\s(*])@((?:\\ |[^\s*])+)/g;
const COMPACT_HEADING = /compact(?:ion)?[ -]instructions/i;
const COMMENT = /^\s*<!--[\s\S]*?-->/;

export interface RuleMarkdown {
  /** Without the comments that stand as blocks of their own. */
  text: string;
  imports: { path: string; line: number }[];
  compactInstructions: string;
}

const rangeOf = ({ position }: Nodes): [number, number] => [position?.start.offset ?? 0, position?.end.offset ?? 0];

function literalRanges(node: Nodes): [number, number][] {
  if (node.type === "code" || node.type === "inlineCode") return [rangeOf(node)];
  if (node.type === "html" && COMMENT.test(node.value)) return [rangeOf(node)];
  return "children" in node ? node.children.flatMap(literalRanges) : [];
}

function importsOf(source: string, tree: Nodes): RuleMarkdown["imports"] {
  let prose = "";
  for (const [from, to] of literalRanges(tree))
    prose += source.slice(prose.length, from) + source.slice(from, to).replace(/[^\n]/g, " ");
  prose += source.slice(prose.length);
  return prose.split("\n").flatMap((text, index) =>
    [...text.matchAll(IMPORT)].map(([, written = ""]) => ({
      path: written.replace(/#.*|[.,;:!?)。、]{1,4}$/, "").replaceAll("\\ ", " "),
      line: index + 1,
    })),
  );
}

export async function parseRuleMarkdown(source: string): Promise<RuleMarkdown> {
  if (source.search(IMPORT) < 0 && !source.includes("<!--") && !COMPACT_HEADING.test(source))
    return { text: source.trim(), imports: [], compactInstructions: "" };
  const { fromMarkdown } = await import("mdast-util-from-markdown");
  const tree = fromMarkdown(source);

  let text = "";
  let compactInstructions = "";
  let sectionDepth: number | undefined;
  let done = 0;
  for (const block of tree.children) {
    const [, end] = rangeOf(block);
    const written = source.slice(done, end);
    const kept = block.type === "html" ? written.replace(COMMENT, "") : written;
    done = end;
    text += kept;
    if (block.type === "heading" && block.depth <= (sectionDepth ?? 6))
      sectionDepth = COMPACT_HEADING.test(written) ? block.depth : undefined;
    else if (sectionDepth) compactInstructions += kept;
  }
  return { text: text.trim(), imports: importsOf(source, tree), compactInstructions: compactInstructions.trim() };
}
