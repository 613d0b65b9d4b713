// Reads the form of a summary leniently, as real models drift from it. What its sentences mean is not judged here.
import { KIND_LETTERS, type MemoryKind } from "../memory/items";
import { type Heading, headingOf } from "./headings";

export interface ListedItem {
  /** The id that it was written with, if any. */
  id?: string;
  kind: MemoryKind;
  text: string;
}

export interface ParsedSummary {
  /** All but the lines that change the memory. */
  body: string;
  items: ListedItem[];
  retired: { id: string; why: string }[];
}

const ID = `[${KIND_LETTERS.join("")}]\\d+`;
const FENCE = /^\s*(```|~~~)/;
const BULLET = /^ ?(?:[-*+•]\s+|・|\d+[.)]\s+)/;
const ITEM_ID = new RegExp(`^[*_[(]*(${ID})(?:[*_\\])]+[:.：]?|[:.：]|(?= [—–-] ) .)[*_]*\\s*`);
const INLINE_RETIRED = /^[\s*_-]*Retired[*_]*[:：](.+)$/i;
/** Ids, and nothing else, up to the end of the line or a mark that closes the list. */
const ID_LIST = new RegExp(`^${ID}(?:\\s*(?:[,、]|and)\\s*${ID})*(?=\\s*(?:$|[.:;(：。（—–-]))`);
const FIRST_ID = new RegExp(`^${ID}\\b`);
/** What models put in a list that has no items. */
const PLACEHOLDER =
  /^[^\p{L}\d]*(none( new| yet| so far)?|n\/a|nothing( new)?|(特に)?なし|aucune?|nenhuma?|ninguna?|keine)?[^\p{L}\d]*$/iu;

/** Drops what stands around the tags. A tag inside code is part of the summary. */
function untag(reply: string): string {
  const blanked = reply.replace(/(`+)[^`]*?\1/g, (code) => " ".repeat(code.length));
  const open = /<summary>/i.exec(blanked);
  const firstHeading = blanked.search(/^#{1,6}\s+Goal\b/im);
  // A tag that first appears well inside the answer is quoted HTML.
  if (!open || (firstHeading >= 0 && firstHeading < open.index && !/<\/summary>\s*$/i.test(blanked))) return reply;
  const close = blanked.toLowerCase().lastIndexOf("</summary>");
  return reply.slice(open.index + open[0].length, close > open.index ? close : undefined);
}

function headingsOf(lines: string[]): (Heading | undefined)[] {
  let fenced = false;
  return lines.map((line) => {
    if (FENCE.test(line)) fenced = !fenced;
    return fenced || INLINE_RETIRED.test(line) ? undefined : headingOf(line);
  });
}

/** The ids that start the line. An id further on is only mentioned. */
function retirementsIn(line: string, isBullet: boolean): ParsedSummary["retired"] {
  const plain = line.replace(/^[\s[(]+|[*_`]/g, "");
  const [ids = ""] = ID_LIST.exec(plain) ?? (isBullet ? FIRST_ID.exec(plain) : null) ?? [];
  const why = plain
    .slice(ids.length)
    .replace(/^[\s\].:;：。—–-]+/, "")
    .trim();
  return (ids.match(new RegExp(ID, "g")) ?? []).map((id) => ({ id, why }));
}

/** Undefined for a reply that does not have the headings, whatever else it is. */
export function parseReply(reply: string): ParsedSummary | undefined {
  const text = untag(reply.trim().replace(/^```(?:markdown|md|xml)?\r?\n([\s\S]*)\n```$/, "$1"));
  const known = headingsOf(text.split(/\r?\n/)).filter((heading) => heading?.section);
  // One bold or bare name also turns up in ordinary talk.
  return known.length > 1 || known[0]?.marked ? parseSummary(text) : undefined;
}

export function parseSummary(text: string): ParsedSummary {
  const lines = text.trim().split(/\r?\n/);
  const headings = headingsOf(lines);
  const { body, items, retired } = {
    body: [] as string[],
    items: [] as ListedItem[],
    retired: [] as ParsedSummary["retired"],
  };
  let list: { of: MemoryKind | "retired"; level: number; item?: ListedItem; fenced?: boolean } | undefined;

  for (const [at, whole] of lines.entries()) {
    const heading = headings[at];
    const opens = heading?.section !== "prose" && heading?.section;
    if (opens) list = { of: opens, level: heading.level };
    else if (heading && (heading.section || heading.level <= (list?.level ?? 0))) list = undefined;
    const line = opens ? heading.rest : whole;
    const inline = retirementsIn(INLINE_RETIRED.exec(line)?.[1] ?? "", false);
    if (inline.length > 0) retired.push(...inline);
    else if (!list) body.push(line);
    else if (list.of === "retired") retired.push(...retirementsIn(line.replace(BULLET, ""), BULLET.test(line)));
    else if (FENCE.test(line) || list.fenced || (!BULLET.test(line) && !ITEM_ID.test(line) && list.item && !heading)) {
      if (FENCE.test(line)) list.fenced = !list.fenced;
      if (list.item) list.item.text += `\n${line}`;
    } else if (line.trim() && (opens || !heading)) {
      const written = line.replace(BULLET, "");
      list.item = { id: ITEM_ID.exec(written)?.[1], kind: list.of, text: written.replace(ITEM_ID, "") };
      items.push(list.item);
    }
  }
  return {
    body: body.join("\n").trim(),
    items: items.map((item) => ({ ...item, text: item.text.trim() })).filter((item) => !PLACEHOLDER.test(item.text)),
    retired,
  };
}
