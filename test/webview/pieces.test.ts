import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parser } from "../../webview/markdown/parser";
import { extend, MAX_PIECE, NO_PIECES } from "../../webview/markdown/pieces";

function stream(text: string, chunk: number) {
  let [pieces, mostParsed] = [NO_PIECES, 0];
  for (let end = chunk; pieces.length < text.length; end += chunk) {
    pieces = extend(pieces, text.slice(0, end));
    mostParsed = Math.max(mostParsed, pieces.open.source.length);
  }
  const html = [...pieces.settled, pieces.open].map(({ source }) => parser.render(source)).join("");
  return { ...pieces, mostParsed, html };
}

const lines = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n)).join("");

const BLOCKS = [
  "Some *prose* with `code`.\n",
  "## A heading\n",
  "Underlined\n---\n",
  "1. one\n\n2. two\n\n   more of two\n\nAfter the list.\n",
  "- a\n  - b\n\n  ```\n  nested\n\n  ```\n\nAfter the list.\n",
  "```js\nlet a;\n\n# not a heading\n```\n",
  "| a | b |\n|---|--:|\n| 1 | 2 |\n",
  "> quoted\nlazily\n",
  "日本語の段落です。\r\n次の行。\r\n",
];

describe("streaming Markdown", () => {
  it("comes out the same as the whole text, wherever the chunks end", () => {
    const texts = fc.array(fc.constantFrom(...BLOCKS), { minLength: 80, maxLength: 120 }).map((all) => all.join("\n"));
    return fc.assert(
      fc.property(texts, fc.integer({ min: 1, max: 200 }), (text, chunk) => {
        const { html, settled } = stream(text, chunk);
        expect(settled.length).toBeGreaterThan(0);
        expect(html).toBe(parser.render(text));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it.each([
    ["paragraphs", lines(2000, (n) => `Paragraph w${n} of a long reply.\n\n`), /<p>Paragraph w\d+/g],
    ["one code block", `\`\`\`py\n${lines(2000, (n) => `# w${n} *and* more\n`)}\`\`\`\n`, /# w\d+ \*and\*/g],
    ["one list", lines(2000, (n) => `${n + 1}. w${n} in a list\n`), /<li>w\d+/g],
    ["one table", `| a | b |\n|---|---|\n${lines(2000, (n) => `| w${n} | cell |\n`)}`, /<td>w\d+/g],
    ["one line", lines(2000, (n) => `w${n} goes on `), /w\d+ goes|w\d+<\/p>/g],
    ["one line without spaces", "長い文章が続きます。".repeat(2000), /。/g],
  ])("parses a bounded part for each chunk of %s, and loses nothing", (_, text, each) => {
    const { html, mostParsed } = stream(text, 50);
    expect(mostParsed).toBeLessThanOrEqual(MAX_PIECE + 50);
    expect(html.match(each)).toHaveLength(2000);
  });
});
