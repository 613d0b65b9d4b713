import { styleText } from "node:util";
import { inert } from "./inert";

export type Style = "dim" | "bold" | "red" | "green" | "yellow" | "cyan";

/** Everything for a person passes through here, and so through `inert`. Answers go to stdout, the rest to stderr. */
export class Screen {
  answer(lines: string): void {
    this.write(process.stdout, `${inert(lines)}\n`);
  }

  note(lines: string, style?: Style): void {
    const text = inert(lines);
    const coloured = style && process.stderr.isTTY && process.stderr.hasColors();
    this.write(process.stderr, `${coloured ? styleText(style, text) : text}\n`);
  }

  /** Only a terminal has a place for it. */
  progress(_text: string): void {}

  protected write(stream: NodeJS.WriteStream, text: string): void {
    stream.write(text);
  }
}
