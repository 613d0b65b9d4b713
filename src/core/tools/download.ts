import { MIMEType } from "node:util";
import { messageOf, PlainError } from "../base/errors";

const MAX_MEGABYTES = 10;
const TIMEOUT_SECONDS = 30;
const MAX_URL_CHARACTERS = 2000;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  accept: "text/markdown, text/html;q=0.9, */*;q=0.5",
  "accept-encoding": "identity",
  "user-agent": "Carryover",
};

/** An address that may be fetched, from the model or from a redirect. */
export function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new PlainError("Only a whole http:// or https:// address can be fetched.");
  // "trusted.example@other.example" would mislead whoever approves it.
  if (url.username || url.password) throw new PlainError("An address with a user name or password is not fetched.");
  url.hash = "";
  if (url.href.length > MAX_URL_CHARACTERS)
    throw new PlainError(`The address is over ${MAX_URL_CHARACTERS} characters.`);
  return url;
}

type Answer = { location: URL } | { status: number; type: MIMEType; bytes: Buffer };

/** One request, with no cookies or credentials. A redirect is left to the caller. */
export async function download(url: URL, stop: AbortSignal): Promise<Answer> {
  const { httpFetch } = await import("../models/http-fetch");
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const { status, headers, body } = await httpFetch(url, {
      headers: HEADERS,
      signal: AbortSignal.any([stop, timeout]),
    });
    const location = REDIRECTS.includes(status) && headers.get("location");
    if (!location) return { status, type: typeOf(headers), bytes: await readBody(unpacked(body, headers)) };
    await body?.cancel();
    return { location: webAddress(location, url) };
  } catch (error) {
    if (error instanceof PlainError || stop.aborted) throw error;
    const cause = timeout.aborted
      ? `no whole answer in ${TIMEOUT_SECONDS} s`
      : messageOf((error as Error).cause ?? error);
    throw new PlainError(`${url.href} could not be fetched: ${cause}`);
  }
}

function typeOf(headers: Headers): MIMEType {
  try {
    return new MIMEType(headers.get("content-type") ?? "");
  } catch {
    return new MIMEType("text/plain");
  }
}

/** Some file stores send gzip even to a client that did not ask for it. */
const unpacked = (body: Response["body"], headers: Headers): Response["body"] =>
  body && headers.get("content-encoding") === "gzip" ? body.pipeThrough(new DecompressionStream("gzip")) : body;

async function readBody(body: Response["body"]): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 2 ** 20) throw new PlainError(`The page is over the limit of ${MAX_MEGABYTES} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
