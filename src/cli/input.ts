import { once } from "node:events";
import { fstatSync } from "node:fs";
import { t } from "@vscode/l10n";
import { isRecord, messageOf } from "../core";
import { UsageError } from "./options";

const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const PATIENCE_MS = 1000;
const NEWLINE = 0x0a;

const decode = (chunks: Buffer[]): string => new TextDecoder().decode(Buffer.concat(chunks));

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
    if (chunk.includes(0)) throw new UsageError(t("The piped input is not UTF-8 text."));
    chunks.push(chunk);
  }
  return decode(chunks);
}

/** The prompts on standard input, and a sentence for each line that is not one. */
export async function* jsonPrompts(): AsyncGenerator<{ text: unknown } | { error: string }> {
  let number = 0;
  for await (const line of inputLines()) {
    number++;
    if (line?.trim() === "") continue;
    try {
      if (line === undefined) throw new Error(t("it is larger than {0} MB", MAX_MEGABYTES));
      const message: unknown = JSON.parse(line);
      if (!isRecord(message) || message.type !== "prompt") throw new Error(t('its "type" is not "prompt"'));
      yield { text: message.text };
    } catch (error) {
      yield { error: t("Line {0} of the input was skipped: {1}", number, messageOf(error)) };
    }
  }
}

/** Undefined stands for a line that was too long to keep. */
async function* inputLines(): AsyncGenerator<string | undefined> {
  let chunks: Buffer[] = [];
  let bytes = 0;
  const take = () => {
    const line = bytes > MAX_BYTES ? undefined : decode(chunks);
    [chunks, bytes] = [[], 0];
    return line;
  };
  for await (let chunk of process.stdin as AsyncIterable<Buffer>) {
    while (chunk.length > 0) {
      const end = chunk.indexOf(NEWLINE);
      const part = end < 0 ? chunk : chunk.subarray(0, end);
      bytes += part.length;
      if (bytes <= MAX_BYTES) chunks.push(part);
      if (end < 0) break;
      yield take();
      chunk = chunk.subarray(end + 1);
    }
  }
  if (bytes > 0) yield take();
}
