import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { excerpt as firstWords } from "../base/text";
import { headWithin } from "../base/tokens";
import { defineTool, type Tool } from "../tools/tool";
import { cleanWords, withNote } from "./add-note";
import type { Block } from "./blocks";
import { isLargeDeletion } from "./differences";
import { type Edit, removeNote, rewordNote, tickNote, tickOf, wordsOf } from "./edits";
import { excerpt } from "./excerpt";
import { lineCounter } from "./lines";
import type { Change, NotesFile } from "./notes-file";
import { comparable, notesUnder, type Outline, sectionOfKind, withNested } from "./outline";
import { SECTION_KINDS } from "./section-names";

const MAX_ACTIONS = 100;

const action = z.object({
  action: z.enum(["add", "change", "resolve", "read"]),
  section: z.optional(z.enum(SECTION_KINDS)),
  text: z.optional(z.string()),
  match: z.optional(z.string()),
});
type Action = z.infer<typeof action>;

/** The model is shown only the list. A single action without one is accepted too. */
const input = z.pipe(
  z.transform((call: unknown) => (call && typeof call === "object" && "action" in call ? { actions: [call] } : call)),
  z.object({ actions: z.array(action) }),
);

/** `wrote` hears of every change, and may have something to tell the model. */
export const notesTool = (open: () => NotesFile, wrote: (file: NotesFile, change: Change) => Promise<string>): Tool =>
  defineTool({
    name: "notes",
    description:
      "A file for the user and later chats. Note a thing once, not if it has an id. add needs section and text. match (words of a note) picks one to change (empty text deletes) or resolve (text says how), or filters read.",
    input,
    target: ({ actions }) =>
      actions.map(({ action, text, match }) => `${action} ${firstWords(match ?? text ?? "")}`.trim()).join("; "),
    async prepare({ actions }, { budgetTokens }) {
      if (actions.length === 0 || actions.length > MAX_ACTIONS)
        throw new PlainError(`Give 1 to ${MAX_ACTIONS} actions.`);
      const file = open();
      const reads = actions.filter(({ action }) => action === "read");
      const readAll = () => Promise.all(reads.map((call) => read(file, call, budgetTokens / reads.length)));
      if (reads.length === actions.length)
        return { access: { kind: "none" }, run: async () => ({ text: (await readAll()).join("\n") }) };

      const before = await file.read();
      const planned = await applyAll(file, await file.outline(before ?? ""), actions);
      const removes = actions.some(({ action }) => action === "change");
      return {
        access: { kind: "notes", path: file.path, before, after: planned.text, removes },
        async run() {
          let outcome = planned;
          const changed = await file.update(async (outline) => {
            outcome = outline.text === (before ?? "") ? planned : await applyAll(file, outline, actions);
            return outcome.text;
          });
          const report = outcome.replies.join(" ") + (changed ? await wrote(file, changed) : "");
          return { text: [report, ...(await readAll())].join("\n"), changed };
        },
      };
    },
  });

/** The text after every change, each seeing the one before, and a reply to each. If one fails, none is made. */
async function applyAll(file: NotesFile, start: Outline, actions: Action[]) {
  const replies: string[] = [];
  let { text } = start;
  for (const [index, call] of actions.entries()) {
    if (call.action === "read") continue;
    try {
      const outline = await file.outline(text);
      text = await (call.action === "add" ? add : alter)(file, outline, call);
      replies.push(replyTo(call, text !== outline.text, file));
    } catch (error) {
      if (actions.length === 1 || !(error instanceof PlainError)) throw error;
      throw new PlainError(`Nothing was changed. Action ${index + 1}: ${error.message}`);
    }
  }
  if (isLargeDeletion(start.text, text))
    throw new PlainError(`That would delete much of ${file.label}. If you mean to, use edit_file.`);
  return { text, replies };
}

function replyTo({ action, text = "" }: Action, changed: boolean, { label }: NotesFile): string {
  if (action === "add") return changed ? `Noted in ${label}.` : `Not added: ${label} has that note already.`;
  if (!changed) return "The note is that way already.";
  return action === "resolve" ? "Resolved." : wordsOf(text) ? "Changed." : "Deleted.";
}

async function add(file: NotesFile, outline: Outline, { section, text }: Action): Promise<string> {
  if (!section || !text?.trim()) throw new PlainError("add needs a section (decisions, open or next) and a text.");
  return withNote(file, outline, { kind: section }, await cleanWords(text));
}

async function alter(file: NotesFile, outline: Outline, call: Action): Promise<string> {
  const resolving = call.action === "resolve";
  // Models often name the note to resolve in `text`.
  const [match, typed] = resolving && !call.match ? [call.text, ""] : [call.match, call.text];
  if (!match?.trim()) throw new PlainError(`${call.action} needs match: some words of the note.`);
  if (!resolving && typed === undefined) throw new PlainError('change needs text: the new words, or "" to delete.');
  const text = await cleanWords(typed ?? "");
  const [words, tick] = [wordsOf(text), tickOf(text)];
  const note = pick(outline, { ...call, match });

  function edits(): Edit[] {
    if (resolving) return tickNote(outline, note, true, note.text.endsWith(words) ? "" : words);
    if (!words) return [removeNote(outline, note)];
    const box = tick !== undefined && note.type === "item" ? tickNote(outline, note, tick) : [];
    return [...box, rewordNote(outline, note, words)];
  }
  return file.edited(outline, edits());
}

function matching({ sections }: Outline, { section: kind, match = "" }: Action): Block[] {
  const ofKind = sections.filter((section) => kind && section.kind === kind);
  const notes = ofKind.length > 0 ? ofKind.flatMap(notesUnder) : sections.flatMap((section) => section.notes);
  const wanted = comparable(wordsOf(match));
  return withNested([...new Set(notes)]).filter((note) => comparable(note.text).includes(wanted));
}

/** Of several matches, an exact one wins, then one that is still open, then one in a log's current sections. */
function pick(outline: Outline, call: Action & { match: string }): Block {
  const prefer = (notes: Block[], test: (note: Block) => boolean) => (notes.some(test) ? notes.filter(test) : notes);
  const wanted = comparable(wordsOf(call.match));
  const sameWords = (notes: Block[]) => new Set(notes.map(({ text }) => comparable(text))).size === 1;
  let found = prefer(matching(outline, call), (note) => comparable(note.text) === wanted);
  if (call.action === "resolve" || sameWords(found)) found = prefer(found, ({ done }) => !done);
  if (found.length > 1 && sameWords(found)) {
    const current = SECTION_KINDS.flatMap((kind) => sectionOfKind(outline, kind) ?? []).flatMap(notesUnder);
    const currentNotes = new Set(withNested(current));
    found = prefer(found, (note) => currentNotes.has(note));
  }
  const [note, another] = found;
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

async function read(file: NotesFile, call: Action, budgetTokens: number): Promise<string> {
  const text = await file.read();
  if (!text?.trim()) return "There are no notes yet.";
  if (!call.match && !call.section) return excerpt(file, text, budgetTokens);
  const outline = await file.outline(text);
  if (call.section && !sectionOfKind(outline, call.section)) return `${file.label} has no such section.`;
  return listed(outline, matching(outline, call)) || "No note matches.";
}
