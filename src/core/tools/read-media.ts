import { messageOf, PlainError } from "../base/errors";
import { estimateTokens, headWithin, imageTokens } from "../base/tokens";
import { IMAGE_TYPES } from "../models/messages";
import { extract } from "./extract";
import type { CallContext, ToolOutput } from "./tool";

/** The strictest limits among the providers. 3.75 MB of bytes are 5 MB once encoded. */
const MAX_IMAGE = { megabytes: 3.75, pixels: 8000 };
/** A PDF is sent again with every request until it is cleared, so a large one goes as text. */
const MAX_SENT_PDF_BYTES = 5 * 2 ** 20;
/** A provider shows the model a picture of each page, besides its text. */
const PAGE_PICTURE_TOKENS = 1600;
const HEADER_TOKENS = 60;
/** Spares the extraction of pages that cannot fit. */
const MAX_CHARACTERS_A_TOKEN = 5;

type Viewer = Pick<CallContext, "accepts" | "budgetTokens" | "signal">;

export async function readImage(label: string, bytes: Buffer, { accepts }: Viewer): Promise<ToolOutput> {
  const image = await measureImage(bytes);
  if (!image) throw new PlainError(`${label} is not a valid PNG, JPEG, GIF or WebP image.`);
  const { mediaType, width, height } = image;
  const what = `${label} is an image of ${width}x${height} pixels`;
  if (!accepts?.(mediaType)) throw new PlainError(`${what}, and this model cannot see images.`);
  if (bytes.length > MAX_IMAGE.megabytes * 2 ** 20 || Math.max(width, height) > MAX_IMAGE.pixels)
    throw new PlainError(
      `${what}, over the limit of ${MAX_IMAGE.megabytes} MB or ${MAX_IMAGE.pixels} pixels a side. Make a smaller copy.`,
    );
  return { text: `${what}.`, media: [{ label, mediaType, bytes, tokens: imageTokens(width, height) }] };
}

/** Undefined unless it is an image of a type that models take. */
export async function measureImage(bytes: Buffer) {
  const { imageMeta } = await import("image-meta");
  try {
    const { type, width, height } = imageMeta(bytes);
    const mediaType = IMAGE_TYPES.find((known) => known === `image/${type === "jpg" ? "jpeg" : type}`);
    return mediaType && width && height ? { mediaType, width, height } : undefined;
  } catch {
    return undefined;
  }
}

/** A short PDF goes whole to a model that takes one. Otherwise it gets the text of the pages that fit, from `first` on. */
export async function readPdf(
  label: string,
  bytes: Buffer,
  { accepts, budgetTokens, signal }: Viewer,
  { first = 1, limit = Infinity } = {},
): Promise<ToolOutput> {
  const room = budgetTokens - HEADER_TOKENS;
  const wanted = { bytes, first, last: first + limit - 1, characters: room * MAX_CHARACTERS_A_TOKEN };
  const { total, texts } = await extract("pdfPages", wanted, signal).catch((error) => {
    signal.throwIfAborted();
    throw new PlainError(`${label} cannot be read as a PDF: ${messageOf(error)}`);
  });
  if (first > total) throw new PlainError(`offset ${first} is past the end: the PDF has ${total} pages.`);
  const pages: string[] = [];
  let used = 0;
  for (const text of texts) {
    const page = `«page ${first + pages.length}»\n${text || "[no text: a scan or a picture]"}\n`;
    used += estimateTokens(page);
    if (used > room && pages.length > 0) break;
    pages.push(used > room ? `${headWithin(page, room)}\n[the page is cut here]` : page);
  }
  const tokens = used + total * PAGE_PICTURE_TOKENS;
  if (accepts?.("application/pdf") && pages.length === total && tokens <= room && bytes.length <= MAX_SENT_PDF_BYTES)
    return { text: `${label} has ${total} pages.`, media: [{ label, mediaType: "application/pdf", bytes, tokens }] };
  const last = first + pages.length - 1;
  const more = last < Math.min(total, wanted.last) ? `; read on with offset ${last + 1}` : "";
  return { text: `[text of pages ${first}-${last} of ${total}${more}]\n${pages.join("")}` };
}
