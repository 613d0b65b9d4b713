import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NotesFile } from "../src/core/notes/notes-file";
import { parseNotes } from "../src/core/notes/parse";
import { Workspace } from "../src/core/workspace/workspace";
import { childRows, type Row } from "../src/extension/notes/rows";
import { type Measure, median } from "./measure";

const EDITS = 21;

function notesOf(bytes: number): string {
  const note = (n: number) => `- [ ] Note ${n}: keep \`retry()\` **idempotent**, as the queue may deliver twice.\n`;
  const notes = Array.from({ length: bytes / 3 / note(1000).length }, (_, n) => note(n)).join("");
  return ["Decisions", "Open problems", "Next steps"].map((title) => `## ${title}\n\n${notes}`).join("\n");
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const countRows = (row: Row): number => childRows(row, new Map()).reduce((sum, child) => sum + countRows(child), 1);

/** The median time from a changed file to the tree's rows, with the edits spread over the file. */
async function afterEdit(bytes: number): Promise<{ ms: number; rows: number }> {
  const root = mkdtempSync(join(tmpdir(), "carryover-bench-"));
  try {
    const workspace = new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => [] });
    const file = new NotesFile(workspace, "NOTES.md");
    const times: number[] = [];
    let [text, rows] = [notesOf(bytes), 0];
    await file.outline(text);
    for (let edit = 0; edit < EDITS; edit++) {
      const at = text.indexOf("queue", (text.length * edit) / EDITS);
      text = `${text.slice(0, at)}x${text.slice(at)}`;
      writeFileSync(file.path, text);
      times.push(
        await timed(async () => {
          rows = countRows({ type: "folder", name: "", file, outline: await file.outline((await file.read()) ?? "") });
        }),
      );
    }
    return { ms: median(times), rows };
  } finally {
    rmSync(root, { recursive: true });
  }
}

async function firstRead(bytes: number): Promise<number> {
  const text = notesOf(bytes);
  return Math.min(await timed(() => parseNotes(text)), await timed(() => parseNotes(text)));
}

/** Ten times the file may take ten times as long, plus noise. */
export async function measureNotes(): Promise<Measure[]> {
  const [large, small] = [await afterEdit(1e6), await afterEdit(1e5)];
  const [coldLarge, coldSmall] = [await firstRead(1e6), await firstRead(1e5)];
  const both = (a: number, b: number) => `${a.toFixed(1)} ms against ${b.toFixed(1)} ms`;
  return [
    {
      name: "Notes tree after an edit, 1 MB against 100 KB",
      ratio: large.ms / small.ms,
      target: 10,
      detail: `${both(large.ms, small.ms)}; ${large.rows} rows against ${small.rows}`,
    },
    {
      name: "First read of the notes, 1 MB against 100 KB",
      ratio: coldLarge / coldSmall,
      target: 15,
      detail: both(coldLarge, coldSmall),
    },
  ];
}
