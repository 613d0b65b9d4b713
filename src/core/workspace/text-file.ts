import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { changedStretch } from "../base/line-changes";

const MAX_MEGABYTES = 20;
/** As far as git looks for the NUL byte that marks a binary file. */
const SNIFFED_BYTES = 8000;
const BOM = Buffer.from("\uFEFF");

/** Undefined if the file is missing. Refuses what is too large, or would block, before opening it. */
export function readBytes(path: string, label: string): Buffer | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new PlainError(t("{0} is a folder, not a file.", label));
  if (!stats.isFile()) throw new PlainError(t("{0} is a device, pipe or socket, not a file.", label));
  checkSize(stats.size, label);
  return readFileSync(path);
}

export function checkSize(bytes: number, label: string): void {
  const megabytes = Math.ceil(bytes / 2 ** 20);
  if (megabytes > MAX_MEGABYTES)
    throw new PlainError(
      t("{0} is {1} MB, over the limit of {2} MB. Search it, or use a command.", label, megabytes, MAX_MEGABYTES),
    );
}

const decoder = new TextDecoder();

/** Drops a BOM. Bytes that are not UTF-8 become U+FFFD. */
export function decode(bytes: Buffer, label: string): string {
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0))
    throw new PlainError(t("{0} is a binary or UTF-16 file, not UTF-8 text.", label));
  return decoder.decode(bytes);
}

export const withLf = (text: string): string => text.replace(/\r\n/g, "\n");

/** The bytes of a file that held `before` as `bytes`, once it holds `after`, for when no editor knows its encoding. */
export function encodeChange(bytes: Buffer, before: string, after: string, label: string): Buffer {
  const bom = bytes.subarray(0, bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0);
  if (isUtf8(bytes) && decode(bytes, label) === before) return Buffer.concat([bom, Buffer.from(after)]);
  // Only whole ASCII lines are safe: a Shift-JIS character can end in an ASCII byte.
  const { start, removed, added } = changedStretch(before.split("\n"), after.split("\n"));
  if (bytes.includes(0) || removed.concat(added).some((line) => /\P{ASCII}/u.test(line)))
    throw new PlainError(t("{0} is not UTF-8, so only its plain ASCII lines can be changed. It is untouched.", label));
  // Latin-1 gives every byte back as it was, whatever the real encoding.
  const lines = bytes.toString("latin1", bom.length).split("\n");
  const changed = lines.slice(0, start).concat(added, lines.slice(start + removed.length));
  return Buffer.concat([bom, Buffer.from(changed.join("\n"), "latin1")]);
}
