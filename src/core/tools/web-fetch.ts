import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { download, webAddress } from "./download";
import { wholeLines } from "./lines";
import { readImage, readPdf } from "./read-media";
import { type CallContext, defineTool, type PreparedCall, type ToolOutput } from "./tool";
import { pageText } from "./web-page";

const MAX_REDIRECTS = 10;
/** What is sent of a page. `recall` searches the rest. */
const MAX_TOKENS = 6000;
const NOTE_TOKENS = 50;

export const webFetchTool = defineTool({
  name: "web_fetch",
  description: "Get a web page as Markdown.",
  input: z.object({ url: z.string() }),
  target: ({ url }) => url,
  prepare: async ({ url }, context) => preparedFetch(webAddress(url), context, 0),
});

const preparedFetch = (url: URL, context: CallContext, redirects: number): PreparedCall => ({
  access: { kind: "fetch", url: url.href, host: url.host },
  run: () => fetchPage(url, context, redirects),
});

async function fetchPage(url: URL, context: CallContext, redirects: number): Promise<ToolOutput> {
  const answer = await download(url, context.signal);
  if ("location" in answer) {
    if (redirects === MAX_REDIRECTS) throw new PlainError(`${url.href} redirects more than ${MAX_REDIRECTS} times.`);
    const { location } = answer;
    if (location.host === url.host) return fetchPage(location, context, redirects + 1);
    const [output] = (await context.perform?.([preparedFetch(location, context, redirects + 1)])) ?? [];
    return output ?? { text: `It redirects to ${location.href}.` };
  }

  const { status, type, bytes } = answer;
  const failed = status >= 400;
  if (!failed && type.essence === "application/pdf")
    // Never as the file itself, and all of its text, since there is no way to ask for further pages.
    return firstPart(
      (await readPdf(url.href, bytes, { signal: context.signal, budgetTokens: Infinity })).text,
      context,
    );
  if (!failed && type.type === "image" && !type.subtype.endsWith("xml")) return readImage(url.href, bytes, context);
  const heading = [failed && `HTTP ${status}`, redirects > 0 && `from ${url.href}`].filter(Boolean).join(" ");
  const text = (await pageText(url, type, bytes, context.signal)) || "[no text; the page may need JavaScript]";
  return { ...firstPart(heading ? `[${heading}]\n${text}` : text, context), failed };
}

function firstPart(text: string, { budgetTokens }: CallContext): ToolOutput {
  const head = headWithin(text, Math.min(budgetTokens, MAX_TOKENS) - NOTE_TOKENS);
  if (head.length === text.length) return { text };
  const shown = wholeLines(head).length > head.length / 2 ? wholeLines(head) : head;
  return { text, lean: `${shown}\n[${shown.length} of ${text.length} characters]` };
}
