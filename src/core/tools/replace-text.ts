import { PlainError } from "../base/errors";
import { withLf } from "../workspace/text-file";
import { lineAt } from "./lines";

const MAX_NAMED_MATCHES = 5;
const MAX_REPLACED = 100_000;

/** Holds both texts, with LF endings, for whoever can say how they differ. */
export class TextNotFoundError extends PlainError {
  constructor(
    readonly text: string,
    readonly wanted: string,
  ) {
    super("old_text was not found.");
  }
}

/** Replaces `oldText` literally, whatever the line endings on either side. New lines end as their neighbours do. */
export function replaceText(text: string, oldText: string, newText: string, all: boolean): string {
  const [plain, old, next] = [withLf(text), withLf(oldText), withLf(newText)];
  if (old === "") throw new PlainError("old_text is empty. Give the text to replace, or use write_file.");
  if (old === next) throw new PlainError("old_text and new_text are the same.");
  const places: number[] = [];
  // Overlapping matches make a single replacement ambiguous too.
  for (let at = plain.indexOf(old); at !== -1; at = plain.indexOf(old, at + (all ? old.length : 1)))
    if (places.push(at) > (all ? MAX_REPLACED : MAX_NAMED_MATCHES)) break;
  if (places.length > MAX_REPLACED) throw new PlainError(`old_text has over ${MAX_REPLACED} matches. Use a command.`);
  if (places.length === 0) throw new TextNotFoundError(plain, old);
  if (places.length > 1 && !all) throw new PlainError(ambiguous(plain, places));

  // What both texts share is not rewritten, so it keeps its own line endings in a file that mixes them.
  const shorter = Math.min(old.length, next.length);
  let [lead, trail] = [0, 0];
  while (lead < shorter && old[lead] === next[lead]) lead++;
  while (lead + trail < shorter && old.at(-1 - trail) === next.at(-1 - trail)) trail++;
  const inserted = next.slice(lead, next.length - trail);

  const original = originalIndex(text);
  let [result, done, lineEnd] = ["", 0, -1];
  const lastBreak = text.lastIndexOf("\n");
  for (const place of places) {
    const start = original(place + lead);
    if (lineEnd < start) lineEnd = start > lastBreak ? lastBreak : text.indexOf("\n", start);
    const crlf = text[lineEnd - 1] === "\r";
    result += text.slice(done, start) + (crlf ? inserted.replaceAll("\n", "\r\n") : inserted);
    done = original(place + old.length - trail);
  }
  return result + text.slice(done);
}

/** Maps rising indices of the text with LF endings to those of the text itself. */
function originalIndex(text: string): (index: number) => number {
  let dropped = 0;
  let next = text.indexOf("\r\n");
  return (index) => {
    for (; next !== -1 && next < index + dropped; next = text.indexOf("\r\n", next + 2)) dropped++;
    return index + dropped;
  };
}

function ambiguous(text: string, places: number[]): string {
  const lines = places.slice(0, MAX_NAMED_MATCHES).map((place) => lineAt(text, place));
  const more = places.length > MAX_NAMED_MATCHES ? " and more" : "";
  return `old_text matches in several places (lines ${lines.join(", ")}${more}). Add lines around it, or set all to true.`;
}
