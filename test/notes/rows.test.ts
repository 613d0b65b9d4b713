import { expect, test } from "vitest";
import { NotesFile } from "../../src/core/notes/notes-file";
import { childRows, findNote, type NoteRow, type Row } from "../../src/extension/notes/rows";
import { tempFolder } from "../support/folder";
import { numbered, workspaceAt } from "./setup";

async function folderWith(text: string) {
  const file = new NotesFile(workspaceAt(tempFolder()), "NOTES.md");
  return { type: "folder", name: "shop", file, outline: await file.outline(text) } as const;
}

const drawn = (row: Row): unknown[] =>
  childRows(row, new Map()).flatMap((child) => {
    const inner = drawn(child);
    const label = child.type === "note" ? child.note.text : child.type === "section" && child.section.heading?.text;
    return inner.length > 0 ? [label, inner] : [label];
  });

test("shows sections, nested notes and prose, but not the title, front matter or comments", async () => {
  const folder = await folderWith(
    "---\na: b\n---\n# Shop\nIntro\n<!-- x -->\n## Decisions\n- a\n  - b\n### DB\n1. c\n## Recipes\n",
  );
  expect(drawn(folder)).toEqual(["Intro", "Decisions", ["a", ["b"], "DB", ["c"]], "Recipes"]);
});

test("a long list shows its first and newest notes, and more on request", async () => {
  const folder = await folderWith(numbered(1000, (n) => `- ${n}`));
  const rows = childRows(folder, new Map());
  expect(rows.slice(49, 52)).toMatchObject([{ note: { text: "50" } }, { hidden: 800 }, { note: { text: "851" } }]);
  const { list } = rows[50] as Extract<Row, { type: "more" }>;
  expect(childRows(folder, new Map([[list, 1]]))[50]).toMatchObject({ hidden: 650 });
});

test("a row finds its note after the file has moved on, and never another", async () => {
  const folder = await folderWith("- same\n- same\n");
  const second = childRows(folder, new Map())[1] as NoteRow;
  expect(findNote(await folder.file.outline("- new\n- same\n- same\n"), second).start).toBe(13);
  const reworded = await folder.file.outline("- same\n- other\n");
  expect(() => findNote(reworded, second)).toThrow("changed in the meantime");
});
