import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import type { Block } from "./blocks";
import { dedented, endingOf, lineEnd, lineStart, nextLine, splitLines } from "./lines";
import { depthOf, type Outline, type Section, sectionOfKind } from "./outline";
import { HEADINGS, type SectionKind } from "./section-names";

/** Every change is a replacement of one stretch of the file, so that no other byte can change. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** Where a note goes: at the end of a section, which is created if need be, or beside or inside another note. */
export type Place =
  { kind: SectionKind } | { section: Section } | { before: Block } | { after: Block } | { inside: Block };

/** A note on its way into the file. `body` is its lines without the marker and its indentation. */
interface Draft {
  body: string;
  /** Gets a checkbox where its neighbours have one. */
  adapts?: boolean;
  /** A paragraph, table or code block, which stays one and gets no marker. */
  standsAlone?: boolean;
}

type Span = Pick<Block, "start" | "end">;

const MARKER = /^(?:[-+*]|\d{1,9}[.)])[ \t]+/;
const BOX = /^\[([ xX])\][ \t]+/;

/** Words as a person or a model typed them, less any marker and checkbox of their own. */
export const wordsOf = (typed: string): string => typed.trim().replace(MARKER, "").replace(BOX, "");

/** Undefined if the words were typed without a checkbox. */
export function tickOf(typed: string): boolean | undefined {
  const tick = BOX.exec(typed.trim().replace(MARKER, ""))?.[1];
  return tick === undefined ? undefined : tick !== " ";
}

/** The edits must not overlap. */
export function applyEdits(text: string, edits: Edit[]): string {
  let [result, at] = ["", 0];
  for (const { from, to, insert } of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    result += text.slice(at, from) + insert;
    at = Math.max(at, to);
  }
  return result + text.slice(at);
}

export function addNote(outline: Outline, place: Place, typed: string): Edit {
  const body = typed.trim().replace(MARKER, "");
  return insert(outline, place, { body, adapts: !BOX.test(body) });
}

export function rewordNote({ text }: Outline, note: Block, words: string): Edit {
  const from = note.start + note.textFrom;
  const gap = note.type === "item" && !/\s/.test(text.charAt(from - 1)) ? " " : "";
  return { from, to: note.start + note.textTo, insert: gap + indented(words, indentUnder(note.prefix), text) };
}

/** A note without a checkbox gets one, and `remark` is added to its words. */
export function tickNote(outline: Outline, note: Block, done: boolean, remark = ""): Edit[] {
  if (note.type === "table" || note.type === "code")
    throw new PlainError(t("A table or a code block cannot be ticked."));
  const { text } = outline;
  const box = done ? "[x]" : "[ ]";
  const tail = remark && ` — ${remark}`;
  if (note.type !== "item") {
    const item = `- ${box} ${indented(note.text + tail, "  ", text)}`;
    return [{ from: note.start, to: note.start + note.textTo, insert: item }];
  }
  const at = note.start + note.prefix.length;
  const end = note.start + note.textTo;
  const edits = [{ from: end, to: end, insert: indented(tail, indentUnder(note.prefix), text) }];
  if (note.done === undefined)
    edits.unshift({ from: at, to: at, insert: `${/\s$/.test(note.prefix) ? "" : " "}${box} ` });
  else if (note.done !== done) edits.unshift({ from: at, to: at + box.length, insert: box });
  return edits;
}

/** Takes the nested notes with it, and one of the blank lines if it stood between two. */
export function removeNote({ text }: Outline, note: Span): Edit {
  const to = nextLine(text, note.end);
  const between = isBlankAbove(text, note.start) && lineAt(text, to).trim() === "";
  return { from: note.start, to: between ? nextLine(text, to) : to, insert: "" };
}

function isBlankAbove(text: string, start: number): boolean {
  const above = start - (text.endsWith("\r\n", start) ? 2 : 1);
  return above < 0 || text.slice(lineStart(text, above), above).trim() === "";
}

/** Neighbours go as one, so that the blank lines around them do not pile up. `notes` are in the file's order. */
export function removeNotes(outline: Outline, notes: Block[]): Edit[] {
  const runs: Span[] = [];
  for (const { start, end } of notes) {
    const last = runs.at(-1);
    if (last && outline.text.slice(last.end, start).trim() === "") last.end = end;
    else runs.push({ start, end });
  }
  return runs.map((run) => removeNote(outline, run));
}

/** A copy of a note of `source`, with its tick and nested notes, for `target`. */
export function copyNote(source: Outline, note: Block, target: Outline, place: Place): Edit {
  const lines = source.text.slice(note.start + note.prefix.length, note.end);
  if (note.type === "item") return insert(target, place, { body: dedented(lines, note.prefix) });
  // Below a list, code that is only indented would become part of the last item.
  const indentedCode = note.type === "code" && /^( {4}|\t)/.test(lines);
  const body = indentedCode ? `~~~~\n${lines.replace(/^( {4}|\t)/gm, "")}\n~~~~` : lines.trimStart();
  return insert(target, outsideLists(target, place), { body, standsAlone: true });
}

/** The place beside the top-level note that holds `place`. */
function outsideLists({ blocks }: Outline, place: Place): Place {
  if ("kind" in place || "section" in place) return place;
  const note = "before" in place ? place.before : "after" in place ? place.after : place.inside;
  const top = blocks.findLast(({ start }) => start <= note.start) ?? note;
  return "before" in place && top === note ? place : { after: top };
}

export function moveNote(outline: Outline, note: Block, place: Place): Edit[] {
  const added = copyNote(outline, note, outline, place);
  if (added.from < note.start || added.from > note.end) return [added, removeNote(outline, note)];
  // The note's own place is a new one only if it leaves its parent, or gets a new heading above it.
  const leavesParent = ("kind" in place || "section" in place) && !outline.blocks.includes(note);
  if (!leavesParent && !("kind" in place && !sectionOfKind(outline, place.kind))) return [];
  return [{ from: note.start, to: note.end, insert: added.insert.slice(endingOf(outline.text).length) }];
}

function insert(outline: Outline, place: Place, draft: Draft): Edit {
  const { text } = outline;
  const ending = endingOf(text);
  const item = (prefix: string, boxed: boolean) =>
    draft.standsAlone
      ? indented(draft.body, "", text)
      : prefix + (boxed && draft.adapts ? "[ ] " : "") + indented(draft.body, indentUnder(prefix), text);
  const after = (offset: number, lines: string): Edit => {
    // Without a blank line, words that follow would become part of the new note.
    const next = lineAt(text, nextLine(text, offset));
    const runsOn = draft.standsAlone ? next.trim() !== "" : !/^\s*($|#|[-+*]\s|\d+[.)]\s)/.test(next);
    return { from: offset, to: offset, insert: ending + lines + (runsOn ? ending : "") };
  };
  const continuesList = (neighbour: Block) => neighbour.type === "item" && !draft.standsAlone;

  if ("before" in place) {
    const { start, prefix, done } = place.before;
    const lines = continuesList(place.before) ? item(spaced(prefix), done !== undefined) : item("- ", false) + ending;
    const gap = draft.standsAlone && !isBlankAbove(text, start) ? ending : "";
    return { from: start, to: start, insert: gap + lines + ending };
  }
  if ("after" in place) {
    const { end, prefix, done } = place.after;
    const lines = continuesList(place.after) ? item(following(prefix), done !== undefined) : ending + item("- ", false);
    return after(end, lines);
  }
  if ("inside" in place) {
    const { children, end, prefix, done } = place.inside;
    const last = children.at(-1);
    if (last) return insert(outline, { after: last }, draft);
    return after(end, item(`${indentUnder(prefix)}- `, done !== undefined));
  }

  const section = "kind" in place ? sectionOfKind(outline, place.kind) : place.section;
  const kind = "kind" in place ? place.kind : section?.kind;
  const last = section?.notes.findLast(continuesList);
  // Under problems and decisions, a tick only marks one as resolved.
  const adapts = draft.adapts && kind !== "open" && kind !== "decisions";
  if (last) return insert(outline, { after: last }, { ...draft, adapts });
  const first = item("- ", kind === "next");
  const anchor = section?.notes.at(-1) ?? section?.heading;
  if (anchor) return after(anchor.end, ending + first);

  const title = text.trim() === "" ? `# Notes${ending}${ending}` : "";
  const heading = kind ? `${newHeading(outline, kind)}${ending}${ending}` : "";
  const endings = splitLines(text.slice(text.trimEnd().length)).length - 1;
  const gap = title ? "" : ending.repeat(Math.max(0, 2 - endings));
  return { from: text.length, to: text.length, insert: gap + title + heading + first + ending };
}

/** At the level and in the language of the sections that the file has. */
function newHeading(outline: Outline, kind: SectionKind): string {
  const model = outline.sections.findLast((section) => section.kind && section.sections.length === 0);
  const japanese = /[\p{sc=Han}\p{sc=Hiragana}]/u.test(model?.heading?.text ?? "");
  const depth = model && depthOf(model) < 6 ? depthOf(model) : 2;
  return `${"#".repeat(depth)} ${HEADINGS[kind][japanese ? "ja" : "en"]}`;
}

const lineAt = (text: string, start: number): string => text.slice(start, lineEnd(text, start));
const spaced = (prefix: string): string => (/\s$/.test(prefix) ? prefix : `${prefix} `);
const following = (prefix: string): string => spaced(prefix).replace(/\d+/, (number) => String(Number(number) + 1));
const indentUnder = (prefix: string): string => prefix && spaced(prefix).replace(/[^\t]/g, " ");

/** Later lines are indented, so that a heading or a list in them stays inside the note. */
const indented = (words: string, indentation: string, file: string): string =>
  splitLines(words)
    .map((line, index) => (index > 0 && line ? indentation + line : line))
    .join(endingOf(file));
