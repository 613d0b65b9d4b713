import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { defineTool, type Tool } from "../tools/tool";
import { addUnlessThere, cleanWords } from "./add-note";
import type { Block } from "./blocks";
import { isLargeDeletion } from "./differences";
import { applyEdits, type Edit, removeNote, rewordNote, tickNote, wordsOf } from "./edits";
import { excerpt } from "./excerpt";
import { lineCounter } from "./lines";
import type { Change, NotesFile } from "./notes-file";
import { comparable, notesUnder, type Outline, sectionOfKind, withNested } from "./outline";
import { SECTION_KINDS } from "./section-names";

const input = z.object({
  action: z.enum(["add", "change", "resolve", "read"]),
  section: z.optional(z.enum(SECTION_KINDS)),
  text: z.optional(z.string()),
  match: z.optional(z.string()),
});
type Input = z.infer<typeof input>;

/** `wrote` hears of every change, and may have something to tell the model. */
export const notesTool = (open: () => NotesFile, wrote: (file: NotesFile, change: Change) => Promise<string>): Tool =>
  defineTool<Input>({
    name: "notes",
    description:
      "Notes that outlast this context. add needs section and text. match (words of a note) picks one to change (empty text deletes) or resolve (text says how), or filters read.",
    input,
    target: ({ action, text, match }) =>
      `${action} ${headWithin((match ?? text ?? "").replace(/\s+/g, " "), 30)}`.trim(),
    async prepare(call, { budgetTokens }) {
      const file = open();
      return {
        access: { kind: "none" },
        async run() {
          if (call.action === "read") return { text: await read(file, call, budgetTokens) };
          const { text, change } = await (call.action === "add" ? add : alter)(file, call);
          return change ? { text: text + (await wrote(file, change)), changed: change } : { text };
        },
      };
    },
  });

async function add(file: NotesFile, { section, text }: Input): Promise<{ text: string; change?: Change }> {
  if (!section || !text?.trim()) throw new PlainError("add needs a section (decisions, open or next) and a text.");
  const { change, twin } = await addUnlessThere(file, () => ({ kind: section }), text);
  return {
    text: twin ? `Not added: ${file.label} has that note already${twin.done ? ", ticked" : ""}.` : "Noted.",
    change,
  };
}

async function alter(file: NotesFile, call: Input): Promise<{ text: string; change?: Change }> {
  const resolving = call.action === "resolve";
  // Models often name the note to resolve in `text`.
  const [match, typed] = resolving && !call.match ? [call.text, ""] : [call.match, call.text];
  if (!match?.trim()) throw new PlainError(`${call.action} needs match: some words of the note.`);
  if (!resolving && typed === undefined) throw new PlainError('change needs text: the new words, or "" to delete.');
  const text = await cleanWords(typed ?? "");
  const words = wordsOf(text);

  const editsFor = (outline: Outline, note: Block): Edit[] => {
    if (resolving) return tickNote(outline, note, true, note.text.endsWith(words) ? "" : words);
    if (!words) return [removeNote(outline, note)];
    const [, tick] = /^(?:[-+*] )?\[([ xX])\] /.exec(text) ?? [];
    const box = tick && note.type === "item" ? tickNote(outline, note, tick !== " ") : [];
    return [...box, rewordNote(outline, note, words)];
  };
  const change = await file.update((outline) => {
    const after = applyEdits(outline.text, editsFor(outline, pick(outline, { ...call, match })));
    if (isLargeDeletion(outline.text, after))
      throw new PlainError(`That would delete much of ${file.label}. If you mean to, use edit_file.`);
    return after;
  });
  if (!change) return { text: "The note is that way already." };
  return { text: resolving ? "Resolved." : words ? "Changed." : "Deleted.", change };
}

function matching(outline: Outline, { section, match = "" }: Input): Block[] {
  const scope = (section && sectionOfKind(outline, section)) ?? outline.root;
  const wanted = comparable(wordsOf(match));
  return withNested(notesUnder(scope)).filter((note) => comparable(note.text).includes(wanted));
}

/** Of several matches, an exact one wins, and then the only one still open. */
function pick(outline: Outline, call: Input & { match: string }): Block {
  const all = matching(outline, call);
  const exact = all.filter((note) => comparable(note.text) === comparable(wordsOf(call.match)));
  const found = exact.length > 0 ? exact : all;
  const open = found.filter((note) => !note.done);
  const [note, another] = call.action === "resolve" && open.length > 0 ? open : found;
  if (!note) throw new PlainError("No note has those words. Use read to see the notes as they are now.");
  if (another) {
    const some = headWithin(listed(outline, found.slice(0, 5)), 300);
    throw new PlainError(`${found.length} notes match. Give more of the words, or use edit_file:\n${some}`);
  }
  return note;
}

function listed({ text }: Outline, notes: Block[]): string {
  const lineOf = lineCounter(text);
  return notes.map(({ start, textTo }) => `line ${lineOf(start)}: ${text.slice(start, start + textTo)}`).join("\n");
}

async function read(file: NotesFile, call: Input, budgetTokens: number): Promise<string> {
  const text = await file.read();
  if (!text?.trim()) return "There are no notes yet.";
  if (!call.match && !call.section) return excerpt(file, text, budgetTokens);
  const outline = await file.outline(text);
  if (call.section && !sectionOfKind(outline, call.section)) return `${file.label} has no such section.`;
  return listed(outline, matching(outline, call)) || "No note matches.";
}
