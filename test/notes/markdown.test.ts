import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Block, readBlocks } from "../../src/core/notes/blocks";
import {
  addNote,
  applyEdits,
  moveNote,
  type Place,
  removeNote,
  rewordNote,
  tickNote,
} from "../../src/core/notes/edits";
import { applyKeepingNumbers } from "../../src/core/notes/numbering";
import { notesUnder, type Outline, outlineOf, sectionOfKind, withNested } from "../../src/core/notes/outline";
import { parseNotes } from "../../src/core/notes/parse";
import { SECTION_KINDS } from "../../src/core/notes/section-names";

const PIECES = [
  ...["# Title", "## Decisions", "Open problems\n---", "## 次のステップ ##", "### Other", "**TODO**\n"],
  ...["- note @", "* [ ] step @  ", "- [X] done @\n  - child @\n    - [ ] grandchild @", "- tab @\n\t- child @"],
  ...["1. first @\n2. second @\n   more @", "- two @\n\n  paragraphs @", "- 日本語😀 @", "- `code` and $& @"],
  ...["Prose @\n", "> quote @\n", "```\n## Decisions\n- fenced @\n```", "<!-- @ -->\n", "***", "| a | @ |\n|-|-|\n"],
];

/** Markdown as people keep it. Every "@" becomes a number of its own, so that each note can be followed. */
const files = (most: number) =>
  fc
    .record({
      front: fc.constantFrom("", "---\ntags:\n  - x\n---\n"),
      pieces: fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom("\n", "\n\n")), {
        maxLength: most,
        size: "max",
      }),
      ending: fc.constantFrom("\n", "\r\n"),
      cut: fc.boolean(),
    })
    .map(({ front, pieces, ending, cut }) => {
      let count = 0;
      // An underlined heading needs a blank line above it.
      const body = pieces
        .map(([piece, gap]) => (/^(Open|\*\*T|Prose|\|)/.test(piece) ? "\n" : "") + piece + gap)
        .join("");
      const text = (front + body).replace(/@/g, () => `#${count++};`).replaceAll("\n", ending);
      return cut ? text.trimEnd() : text;
    });

const read = async (text: string) => outlineOf(await parseNotes(text));
const notesOf = (outline: Outline) => withNested(notesUnder(outline.root));
const states = (notes: Block[]) => notes.map(({ text, done }) => `${done} ${text}`);
const kinds = fc.constantFrom(...SECTION_KINDS);
const OPTIONS = { seed: 20_270_103, numRuns: 300 };

/** What is left of `after` once the start and end that it shares with `before` are taken off, and likewise of `before`. */
function difference(before: string, after: string): { removed: string; added: string } {
  let [head, tail] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { removed: before.slice(head, before.length - tail), added: after.slice(head, after.length - tail) };
}

test("adding a note only inserts, in the file's line endings and the right section", () =>
  fc.assert(
    fc.property(files(12), kinds, fc.constantFrom("new", "new\n## line\n```"), async (text, kind, words) => {
      const before = await read(text);
      const after = await read(applyEdits(text, [addNote(before, { kind }, words)]));
      expect(difference(text, after.text).removed).toBe("");
      if (text.includes("\r\n")) expect(after.text).not.toMatch(/(?<!\r)\n/);
      expect(sectionOfKind(after, kind)?.notes.map((note) => note.text)).toContain(words);
      expect(states(notesOf(after).filter((note) => note.text !== words))).toEqual(states(notesOf(before)));
    }),
    OPTIONS,
  ));

test("rewording, ticking, deleting or moving a note leaves every other byte and note alone", () =>
  fc.assert(
    fc.property(files(12), fc.nat(), kinds, async (text, pick, kind) => {
      const before = await read(text);
      const all = notesOf(before);
      const items = all.filter(({ type }) => type === "item");
      const note = items[pick % items.length];
      fc.pre(note !== undefined);
      const others = (gone: Block[]) => states(all.filter((other) => !gone.includes(other)));

      const reworded = await read(applyEdits(text, [rewordNote(before, note, "NEW")]));
      expect(difference(text, reworded.text).added).toBe("NEW");
      expect(difference(text, reworded.text).removed.split(/\s+/)).toEqual(note.text.split(/\s+/));
      expect(states(notesOf(reworded).filter((other) => other.text !== "NEW"))).toEqual(others([note]));

      const ticked = await read(applyEdits(text, tickNote(before, note, !note.done)));
      expect(ticked.text.length - text.length).toBe(note.done === undefined ? 4 : 0);
      expect(difference(text, ticked.text).removed.length).toBeLessThanOrEqual(1);
      expect(states(notesOf(ticked))).toEqual(states(all.map((n) => (n === note ? { ...n, done: !n.done } : n))));

      const removed = await read(applyEdits(text, [removeNote(before, note)]));
      expect(difference(text, removed.text).added).toBe("");
      expect(states(notesOf(removed))).toEqual(others(withNested([note])));

      const moved = await read(await applyKeepingNumbers(before, moveNote(before, note, { kind }), read));
      expect(states(notesOf(moved)).sort()).toEqual(states(all).sort());
      expect(withNested(sectionOfKind(moved, kind)?.notes ?? []).map((n) => n.text)).toContain(note.text);
    }),
    OPTIONS,
  ));

test("a paragraph, table or code block that is moved anywhere stays one, and changes no other note", () =>
  fc.assert(
    fc.property(files(12), fc.nat(), fc.nat(), kinds, async (text, pick, beside, kind) => {
      const before = await read(text);
      const all = notesOf(before);
      const blocks = all.filter(({ type }) => type !== "item");
      const [note, other] = [blocks[pick % blocks.length], all[beside % all.length]];
      fc.pre(note !== undefined && other !== undefined);
      const shapes = (notes: Block[]) => notes.map(({ type, text }) => `${type} ${text}`).sort();
      for (const place of [{ kind }, { before: other }, { after: other }]) {
        const moved = await read(await applyKeepingNumbers(before, moveNote(before, note, place), read));
        expect(shapes(notesOf(moved))).toEqual(shapes(all));
      }
    }),
    OPTIONS,
  ));

const NINE = Array.from({ length: 9 }, (_, n) => `${n + 1}. n${n + 1}\n`).join("");

test.each([
  ["1. a\n2. b\n3. c\n4. d\n", "c", "before", "a", "1. c\n2. a\n3. b\n4. d\n"],
  ["Order:\n1. a\n2. b\n3. c\n", "a", "after", "c", "Order:\n1. b\n2. c\n3. a\n"],
  ["1. a\n1. b\n1. c\n", "a", "after", "b", "1. b\n1. a\n1. c\n"],
  ["0) a\r\n1) b\r\n# X\r\n1. c\r\n2. d\r\n", "a", "after", "c", "0) b\r\n# X\r\n1. c\r\n2. a\r\n3. d\r\n"],
  ["1. a\n   1. b\n   2. c\n2. d\n", "b", "before", "d", "1. a\n   1. c\n2. b\n3. d\n"],
  [`${NINE}   - in\n# X\n- a\n`, "a", "after", "n8", `${NINE.replace("n9", "a")}10. n9\n    - in\n# X\n`],
] as const)("moving a numbered item in %j keeps the count", async (text, words, side, neighbour, expected) => {
  const before = await read(text);
  const named = (name: string) => notesOf(before).find((note) => note.text === name) as Block;
  const edits = moveNote(before, named(words), { [side]: named(neighbour) } as Place);
  expect(await applyKeepingNumbers(before, edits, read)).toBe(expected);
});

test("reading in slices, or again after an edit, gives what one whole parse gives", () =>
  fc.assert(
    fc.property(
      files(800),
      fc.array(
        fc.tuple(fc.nat(), fc.nat(30), fc.constantFrom("", "x", "\n", "\n```\n", "\n===\n", "  ", "\n- ", "<!--")),
        { maxLength: 4 },
      ),
      async (text, edits) => {
        let parsed = await parseNotes(text);
        for (const [at, length, insert] of [[0, 0, ""] as const, ...edits]) {
          const from = at % (parsed.text.length + 1);
          parsed = await parseNotes(applyEdits(parsed.text, [{ from, to: from + length, insert }]), parsed);
          expect(parsed.blocks).toEqual(readBlocks(parsed.text, parsed.body, parsed.text.length));
        }
      },
    ),
    { ...OPTIONS, numRuns: 15 },
  ));
