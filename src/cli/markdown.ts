import { Markdown, type MarkdownTheme, Marked, setCapabilities } from "@earendil-works/pi-tui";
import { inert } from "./inert";
import { type Style, styled } from "./screen";

// A terminal hyperlink would let a reply hide where a link leads.
setCapabilities({ images: null, trueColor: false, hyperlinks: false });

const parser = new Marked();

function themeFor(stream: NodeJS.WriteStream): MarkdownTheme {
  const paint = (style: Style) => (text: string) => styled(style, text, stream);
  const [plain, dim] = [(text: string) => text, paint("dim")];
  return {
    heading: paint("bold"),
    bold: paint("bold"),
    italic: paint("italic"),
    underline: paint("underline"),
    strikethrough: paint("strikethrough"),
    code: stream.hasColors() ? paint("cyan") : (text) => `\`${text}\``,
    codeBlock: paint("cyan"),
    codeBlockBorder: dim,
    codeBlockIndent: "",
    link: plain,
    linkUrl: dim,
    quote: plain,
    quoteBorder: dim,
    listBullet: dim,
    hr: dim,
  };
}

/** Lines that fit the width of `stream`. */
export const renderMarkdown = (text: string, stream: NodeJS.WriteStream): string[] =>
  new Markdown(inert(text), 0, 0, themeFor(stream)).render(stream.columns || 80).map((line) => line.trimEnd());

/** Where the last block of a text that is still growing begins. Nothing that follows can change those before it. */
export function lastBlockAt(text: string): number {
  const wholeLines = text.slice(0, text.lastIndexOf("\n") + 1);
  const last = new parser.Lexer().blockTokens(wholeLines, []).findLast(({ type }) => type !== "space");
  return last ? Math.max(0, wholeLines.lastIndexOf(last.raw.trimEnd())) : 0;
}
