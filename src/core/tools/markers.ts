// Text that the model is shown in a file but that is not in it, and so must never be written to it.
import { PlainError } from "../base/errors";
import { countMasks, SECRET_MASK } from "../base/secrets";

/** A number on every line would add a quarter to the cost of a read. A model can count this far. */
const LINES_PER_MARK = 25;
const LINE_MARK = /^«line \d+»(?:\r?\n|$)/gm;

/** Puts a mark above every 25th line. `first` is the number of the text's first line. */
export function withLineMarks(text: string, first: number): string {
  let line = first;
  return text.replace(/\n(?!$)/g, () => (++line % LINES_PER_MARK === 0 ? `\n«line ${line}»\n` : "\n"));
}

/** Takes out the marks that the model copied along with a file's text, unless the file has such lines itself. */
export const withoutLineMarks = (copied: string, file: string): string =>
  copied.includes("«") && file.search(LINE_MARK) === -1 ? copied.replace(LINE_MARK, "") : copied;

export const MASK_ADVICE = `${SECRET_MASK} stands for a secret that you were not shown. Use edit_file on the text around it.`;

const countStubs = (text: string): number => text.match(/^\[\w+ [^\n]*; recall id \d+\]$/gm)?.length ?? 0;

/** Refuses a change that would write what only stands in for text that the model was not shown. */
export function refuseStandIns(before = "", after = ""): void {
  if (countMasks(after) > countMasks(before)) throw new PlainError(`Nothing was written. ${MASK_ADVICE}`);
  if (countStubs(after) > countStubs(before))
    throw new PlainError(
      "Nothing was written. A line with a recall id stands for text that was cleared or cut; get that text first.",
    );
}
