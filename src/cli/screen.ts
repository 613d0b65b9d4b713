import { styleText } from "node:util";
import { inert } from "./inert";

export type Style = "dim" | "bold" | "italic" | "underline" | "strikethrough" | "red" | "green" | "yellow" | "cyan";

export const styled = (style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string =>
  stream.isTTY && stream.hasColors() ? styleText(style, text) : text;

/** Everything for a person passes through here, and so through `inert`. Answers go to stdout, the rest to stderr. */
export class Screen {
  /** Without `render`, Markdown is printed as it was written. */
  constructor(private readonly render?: (markdown: string, stream: NodeJS.WriteStream) => string[]) {}

  answer(lines: string): void {
    this.write(process.stdout, `${inert(lines)}\n`);
  }

  markdown(text: string, stream: NodeJS.WriteStream = process.stdout): void {
    this.write(stream, `${this.render && stream.isTTY ? this.render(text, stream).join("\n") : inert(text)}\n`);
  }

  note(lines: string, style?: Style): void {
    this.write(process.stderr, `${style ? styled(style, inert(lines)) : inert(lines)}\n`);
  }

  /** Only a terminal has a place for these two. */
  progress(_text: string): void {}

  preview(_markdown: string): void {}

  protected write(stream: NodeJS.WriteStream, text: string): void {
    stream.write(text);
  }
}
