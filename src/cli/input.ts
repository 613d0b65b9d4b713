import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { t } from "@vscode/l10n";
import { isRecord, linesOf, messageOf } from "../core";
import { UsageError } from "./options";

const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const PATIENCE_MS = 1000;

const decode = (bytes: Buffer): string => new TextDecoder().decode(bytes);

/** All of standard input. `optional`: there is a prompt already, so there may be nothing to wait for. */
export async function pipedInput(optional: boolean): Promise<string> {
  if (process.stdin.isTTY) return "";
  const silent = await once(process.stdin, "readable", { signal: AbortSignal.timeout(PATIENCE_MS) }).then(
    () => false,
    () => true,
  );
  // A shell's pipe is meant, however slow. A socket is what a parent program leaves open without a thought.
  if (silent && optional && fstatSync(0).isSocket()) return "";
  if (silent) process.stderr.write(`${t("Waiting for piped input to end…")}\n`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new UsageError(t("The piped input is larger than {0} MB.", MAX_MEGABYTES));
    chunks.push(chunk);
  }
  const all = Buffer.concat(chunks);
  if (!isUtf8(all) || all.includes(0))
    throw new UsageError(t("The piped input is not UTF-8 text. Convert it first, for example with iconv."));
  return decode(all);
}

/** Gives each JSON object on standard input to `take`. A line that is faulty, or for which it throws, is skipped. */
export async function readJsonLines(
  take: (message: Record<string, unknown>) => Promise<unknown> | undefined,
  skipped: (why: string) => void,
): Promise<void> {
  let number = 0;
  for await (const line of linesOf(process.stdin, MAX_BYTES)) {
    number++;
    try {
      if (!line) throw new Error(t("it is larger than {0} MB", MAX_MEGABYTES));
      if (!isUtf8(line)) throw new Error(t("it is not UTF-8 text"));
      const text = decode(line);
      if (!text.trim()) continue;
      const message: unknown = JSON.parse(text);
      await take(isRecord(message) ? message : {});
    } catch (error) {
      skipped(t("Line {0} of the input was skipped: {1}", number, messageOf(error)));
    }
  }
}
