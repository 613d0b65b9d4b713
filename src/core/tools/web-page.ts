import { once } from "node:events";
import type { MIMEType } from "node:util";
import { Worker } from "node:worker_threads";
import { messageOf, PlainError } from "../base/errors";

const EXTRACT_SECONDS = 30;
const MAX_HEAP_MEGABYTES = 1024;

/** A page's main content as Markdown. Other kinds of text are given as they are. */
export async function pageText(url: URL, type: MIMEType, bytes: Buffer, signal: AbortSignal): Promise<string> {
  const html = ["text/html", "application/xhtml+xml"].includes(type.essence);
  const { default: sniffEncoding } = await import("html-encoding-sniffer");
  const encoding = sniffEncoding(bytes, {
    transportLayerEncodingLabel: type.params.get("charset") ?? undefined,
    defaultEncoding: "UTF-8",
  });
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new PlainError(`${url.href} is binary (${type.essence}). Download it with a command.`);
  return html ? extract(text, url.href, signal) : text;
}

/** Extraction takes about four seconds a megabyte. In a thread of its own it holds up nothing, and can be ended. */
async function extract(html: string, url: string, stop: AbortSignal): Promise<string> {
  const { WORKER_FILE } = await import("./extract-worker.mjs");
  const worker = new Worker(WORKER_FILE.startsWith("file:") ? new URL(WORKER_FILE) : WORKER_FILE, {
    workerData: { pageToExtract: { html, url } },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
    // The extractor's log must not reach the command line's own output.
    stdout: true,
    stderr: true,
  });
  const timeout = AbortSignal.timeout(EXTRACT_SECONDS * 1000);
  try {
    const [markdown] = await once(worker, "message", { signal: AbortSignal.any([stop, timeout]) });
    return markdown;
  } catch (error) {
    stop.throwIfAborted();
    const cause = timeout.aborted ? `it took over ${EXTRACT_SECONDS} s` : messageOf(error);
    throw new PlainError(`${url} could not be turned into Markdown: ${cause}`);
  } finally {
    await worker.terminate();
  }
}
