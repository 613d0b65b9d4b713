// Reads a summary leniently: real models drift from the form that they were asked for.
import { type Heading, headingOf, SECTIONS, type Section } from "./headings";

export interface ListedItem {
  /** The id that it was written with, if any. */
  id?: string;
  kind: "D" | "P";
  text: string;
}

export interface ParsedSummary {
  /** All but the items and the `Retired` line. */
  body: string;
  items: ListedItem[];
  retired: string[];
  /** It had tags or a known heading. */
  structured: boolean;
}

const KINDS: Partial<Record<Section, ListedItem["kind"]>> = { decisions: "D", problems: "P" };
const FENCE = /^\s*(```|~~~)/;
const BULLET = /^ ?(?:[-*+•]\s+|・|\d+[.)]\s+)/;
const ITEM_ID = /^[*_[(]*([DP]\d+)(?:[*_\])]+[:.：]?|[:.：])[*_]*\s*/;
const RETIRED = /^[\s*_-]*Retired[*_]*[:：](.*)$/i;
const NOTHING =
  /^[^\p{L}\d]*(none( new| yet| so far)?|no (new|open) \w+( \w+)?|n\/a|nothing( new)?|(特に)?なし|aucune?|nenhuma?|ninguna?|keine)?[^\p{L}\d]*$/iu;

/** Drops what stands around the tags. A tag inside code is part of the summary. */
function untag(reply: string): { text: string; tagged: boolean } {
  const blanked = reply.replace(/(`+)[^`]*?\1/g, (code) => " ".repeat(code.length));
  const open = /<summary>/i.exec(blanked);
  const firstHeading = blanked.search(/^#{1,6}\s+Goal\b/im);
  // A tag that first appears well inside the answer is quoted HTML.
  if (!open || (firstHeading >= 0 && firstHeading < open.index && !/<\/summary>\s*$/i.test(blanked)))
    return { text: reply, tagged: false };
  const close = blanked.toLowerCase().lastIndexOf("</summary>");
  return { text: reply.slice(open.index + open[0].length, close > open.index ? close : undefined), tagged: true };
}

function headingsOf(lines: string[]): (Heading | undefined)[] {
  let fenced = false;
  const headings = lines.map((line) => {
    if (FENCE.test(line)) fenced = !fenced;
    return fenced ? undefined : headingOf(line);
  });
  // Six headings in a language that we do not know are the six that were asked for.
  const found = headings.filter((heading) => heading !== undefined);
  if (found.length === SECTIONS.length && found.every(({ section, level }) => !section && level === found[0]?.level))
    for (const [at, heading] of found.entries()) heading.section = SECTIONS[at];
  return headings;
}

/** What the user edits is `untagged`: any tag in it is their text. */
export function parseSummary(reply: string, form: "reply" | "untagged" = "reply"): ParsedSummary {
  const unfenced = reply.trim().replace(/^```(?:markdown|md|xml)?\r?\n([\s\S]*)\n```$/, "$1");
  const { text, tagged } = form === "reply" ? untag(unfenced) : { text: unfenced, tagged: false };
  const lines = text.split(/\r?\n/);
  const headings = headingsOf(lines);
  const [body, items, retired] = [[] as string[], [] as ListedItem[], [] as string[]];
  let list: { kind: ListedItem["kind"]; level: number; item?: ListedItem; fenced?: boolean } | undefined;

  for (const [at, whole] of lines.entries()) {
    const heading = headings[at];
    const kind = heading?.section && KINDS[heading.section];
    if (kind) list = { kind, level: heading.level };
    else if (heading && (heading.section || heading.level <= (list?.level ?? 0))) list = undefined;
    const line = kind ? heading.rest : whole;
    const retirement = RETIRED.exec(line);
    if (retirement) retired.push(...(retirement[1]?.toUpperCase().match(/\b[DP]\d+\b/g) ?? []));
    else if (!list) body.push(line);
    else if (FENCE.test(line) || list.fenced || (!BULLET.test(line) && list.item && !heading)) {
      if (FENCE.test(line)) list.fenced = !list.fenced;
      if (list.item) list.item.text += `\n${line}`;
    } else if (line.trim() && (kind || !heading)) {
      const written = line.replace(BULLET, "");
      list.item = { id: ITEM_ID.exec(written)?.[1], kind: list.kind, text: written.replace(ITEM_ID, "") };
      items.push(list.item);
    }
  }
  return {
    body: body
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    items: items.map((item) => ({ ...item, text: item.text.trim() })).filter((item) => !NOTHING.test(item.text)),
    retired,
    structured: tagged || headings.some((heading) => heading?.section),
  };
}
