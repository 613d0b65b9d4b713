import type { MIMEType } from "node:util";
import { messageOf, PlainError } from "../base/errors";
import { extract } from "./extract";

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
  if (!html) return text;
  return extract("markdown", { html: text, url: url.href }, signal).catch((error) => {
    signal.throwIfAborted();
    throw new PlainError(`${url.href} could not be turned into Markdown: ${messageOf(error)}`);
  });
}
