import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { archiveNotes } from "../../src/core/notes/archive";
import { NotesFile } from "../../src/core/notes/notes-file";
import { tempFolder } from "../support/folder";
import { notesAt } from "./setup";

const add = (text: string) => ({ action: "add", section: "decisions", text });

test("two chats here and two other processes lose no note", async () => {
  const root = tempFolder();
  const others = ["c", "d"].map((name) =>
    spawn(process.execPath, ["--import", "tsx", join(import.meta.dirname, "writer.ts"), root, name, "40"], {
      stdio: ["pipe", "pipe", "inherit"],
    }),
  );
  await Promise.all(others.map((child) => once(child.stdout, "data")));
  const ended = others.map((child) => once(child, "exit"));
  for (const child of others) child.stdin.end();
  const counts = [...Array(40).keys()];
  await Promise.all(
    ["a", "b"].flatMap((name) => {
      const { call } = notesAt(root);
      return counts.map((n) => call(add(`${name} ${n}`)));
    }),
  );
  expect((await Promise.all(ended)).map(([code]) => code)).toEqual([0, 0]);

  const expected = ["a", "b", "c", "d"].flatMap((name) => counts.map((n) => `- ${name} ${n}`));
  expect(
    notesAt(root)
      .read()
      .match(/^- . \d+$/gm)
      ?.sort(),
  ).toEqual(expected.sort());
  expect(readdirSync(root)).toEqual(["NOTES.md"]);
});

test("a person's save in the middle of a change is kept", async () => {
  const { workspace, read, write } = notesAt(tempFolder({ "NOTES.md": "- old\n" }));
  await new NotesFile(workspace, "NOTES.md").update(({ text }) => {
    if (!text.includes("mine")) write("- old\n- mine\n");
    return `${text}- theirs\n`;
  });
  expect(read()).toBe("- old\n- mine\n- theirs\n");
});

test("a note goes into the unsaved buffer, and the typing in it reaches the model", async () => {
  let buffer = "## Decisions\n- saved\n";
  const editor = {
    bufferText: () => buffer,
    async editBuffer(_: string, before: string, after: string) {
      if (buffer !== before) return false;
      buffer = after;
      return true;
    },
    staleFiles: () => [],
    watchProblems: () => async () => [],
  };
  const { notes, call, read } = notesAt(tempFolder({ "NOTES.md": buffer }), { editor });
  await notes.forWindow(1000);
  buffer += "- typed\n";
  await call(add("noted"));
  expect(buffer).toBe("## Decisions\n- saved\n- typed\n- noted\n");
  expect(read()).toBe("## Decisions\n- saved\n");
  expect(await notes.news(1000)).toMatch(/added: - typed$/);
});

test("the lock of a process that died is taken over", async () => {
  const root = tempFolder();
  mkdirSync(join(root, "NOTES.md.lock"));
  writeFileSync(join(root, "NOTES.md.lock", `${process.pid}-1-dead@${hostname().replace(/[^\w.-]/g, "_")}`), "");
  await notesAt(root).call(add("x"));
  expect(readdirSync(root)).toEqual(["NOTES.md"]);
});

test("undo takes back one change, keeps later edits, and refuses when its lines were edited", async () => {
  const start = "## Decisions\n- a\n- b\n- c\n";
  const { workspace, call, read, write } = notesAt(tempFolder({ "NOTES.md": start }));
  const file = new NotesFile(workspace, "NOTES.md");
  await call(add("d"));
  await call({ action: "change", match: "b", text: "" });
  write(`My title\n\n${read()}`);
  await file.undo();
  expect(read()).toBe(`My title\n\n${start}- d\n`);
  write(`${start}- d, reworded\n`);
  await expect(file.undo()).rejects.toThrow("cannot be undone");
  expect(read()).toBe(`${start}- d, reworded\n`);
});

test("archiving moves the task's notes, and leaves other sections and newer notes", async () => {
  const text = "# Notes\n\n## Decisions\n\n- a\n  - why\n\n## Recipes\n\n- soup\n\n## Next steps\n\n- [x] b\n";
  const root = tempFolder({ "NOTES.md": text, "NOTES.archive.md": "# Earlier\n" });
  const { workspace, call, read } = notesAt(root);
  const file = new NotesFile(workspace, "NOTES.md");
  const finished = await file.outline(text);
  await call(add("newer"));
  await archiveNotes(file, finished, "Today");
  expect(read()).toBe("# Notes\n\n## Decisions\n\n- newer\n\n## Recipes\n\n- soup\n\n## Next steps\n\n");
  expect(notesAt(root, { path: "NOTES.archive.md" }).read()).toBe(
    "# Earlier\n\n# Today\n\n## Decisions\n\n- a\n  - why\n\n## Next steps\n\n- [x] b\n",
  );
});

test.each([
  ["# Plan\n\nIntro\n\n## Background\n\n- mine\n\n## Phases\n\n- [ ] one\n", ""],
  ["# Plan\n\n- goal\n\n## Background\n\n- mine\n\n## Decisions\n- a\n", "- a\n"],
  ["# TODO\n- [ ] a\n\n## Recipes\n\n- soup\n", "- [ ] a\n"],
  ["# Shop\n## Next steps\n### API\n- [ ] a\n## Links\n- mine\n", "- [ ] a\n"],
])("archiving %j leaves the user's own sections, and one undo takes it back from both files", async (text, moved) => {
  const root = tempFolder({ "NOTES.md": text });
  const { workspace, read } = notesAt(root);
  const file = new NotesFile(workspace, "NOTES.md");
  await archiveNotes(file, await file.outline(text), "Today");
  expect(read()).toBe(text.replace(moved, ""));
  await file.undo();
  expect(read()).toBe(text);
  expect(readdirSync(root)).toEqual(["NOTES.md"]);
});
