import { expect, test } from "vitest";
import { toolsIn } from "./harness";
import { PNG, pdfOf } from "./samples";

const SEES = { accepts: () => true };

test("an image goes to a model that takes it, under its real type; other models and broken images get the cause", async () => {
  const { call } = toolsIn({ "a.JPG": PNG, "b.png": "text", "c.png": Buffer.concat([PNG, Buffer.alloc(4e6)]) });
  expect((await call("read_file", { path: "a.JPG" }, SEES)).media).toEqual([
    { label: "a.JPG", mediaType: "image/png", bytes: PNG, tokens: 1 },
  ]);
  await expect(call("read_file", { path: "a.JPG" })).rejects.toThrow("cannot see images");
  await expect(call("read_file", { path: "b.png" }, SEES)).rejects.toThrow("not a valid");
  await expect(call("read_file", { path: "c.png" }, SEES)).rejects.toThrow("over the limit");
});

test("a short PDF goes whole to a model that takes it, and otherwise as the text of its pages", async () => {
  const [short, long] = [pdfOf(["One", "Two"]), pdfOf(Array.from({ length: 50 }, (_, n) => `Page ${n + 1} says this`))];
  const { call, text } = toolsIn({ "short.pdf": short, "long.pdf": long, "bad.pdf": "text" });
  expect((await call("read_file", { path: "short.pdf" }, SEES)).media?.[0]?.bytes).toEqual(short);
  expect(await text("read_file", { path: "short.pdf" })).toBe(
    "[text of pages 1-2 of 2]\n«page 1»\nOne\n«page 2»\nTwo\n",
  );
  expect(await text("read_file", { path: "long.pdf" }, SEES)).toContain("Page 50 says this");
  expect(await text("read_file", { path: "long.pdf", offset: 7 }, { budgetTokens: 100 })).toMatch(
    /^\[text of pages 7-\d+ of 50; read on with offset \d+\]\n«page 7»\nPage 7/,
  );
  await expect(text("read_file", { path: "bad.pdf" })).rejects.toThrow("cannot be read as a PDF");
});

const CELLS = [
  { cell_type: "markdown", id: "a", metadata: { scale: 1.5 }, source: ["# Sales\n", 'Say "hi"'] },
  {
    cell_type: "code",
    execution_count: 1,
    id: "b",
    metadata: { tags: ["plot"] },
    outputs: [
      { output_type: "display_data", data: { "image/png": PNG.toString("base64"), "text/plain": ["<Figure>"] } },
    ],
    source: ["x = 1\n", "plot(x)"],
  },
];
const NOTEBOOK =
  `${JSON.stringify({ cells: CELLS, metadata: { n: 7.5 }, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`.replaceAll(
    ".5",
    ".0",
  );

test("a notebook is read as cells, without base64", async () => {
  const shown = await toolsIn({ "a.ipynb": NOTEBOOK }).text("read_file", { path: "a.ipynb" });
  expect(shown.slice(shown.indexOf("\n") + 1)).toBe(
    '«cell 1: markdown»\n# Sales\nSay "hi"\n«cell 2: code»\nx = 1\nplot(x)\n«output»\n<Figure> [image/png]\n',
  );
});

test.each(["\n", "\r\n"])("cells are changed, added and deleted, and all else keeps its bytes (%j)", async (eol) => {
  const original = NOTEBOOK.replaceAll("\n", eol);
  const { text, disk } = toolsIn({ "a.ipynb": original });
  const edit = (old_text: string, new_text: string) => text("edit_file", { path: "a.ipynb", old_text, new_text });
  const cells = () => JSON.parse(disk("a.ipynb")).cells;
  expect(await edit('Say "hi"', 'Say "bye"\n«new cell: code»\nimport os')).toBe("Edited a.ipynb:3-6.");
  expect(cells()[1]).toMatchObject({ cell_type: "code", id: expect.any(String), outputs: [], source: ["import os"] });
  await edit('bye"\n«cell 2: code»\nimport os', 'hi"');
  expect(disk("a.ipynb")).toBe(original.replace('"scale": 1.0', '"scale": 1'));
  await expect(edit("<Figure>", "x")).rejects.toThrow("Output cannot be edited");
  await edit("x = 1\nplot", "x = 2\nplot");
  expect(cells()[1]).toEqual({ ...CELLS[1], execution_count: null, outputs: [], source: ["x = 2\n", "plot(x)"] });
  await edit('"nbformat_minor": 5', '"nbformat_minor": 4');
  expect(JSON.parse(disk("a.ipynb")).nbformat_minor).toBe(4);
});

test("a notebook written as cells is stored as JSON, and a broken one is plain text", async () => {
  const { text, disk } = toolsIn({ "broken.ipynb": "{ <<<<<<<" });
  await text("write_file", { path: "new.ipynb", content: "«new cell: code»\nprint(1)\n" });
  expect(JSON.parse(disk("new.ipynb"))).toMatchObject({ nbformat: 4, cells: [{ source: ["print(1)"] }] });
  expect(await text("read_file", { path: "broken.ipynb" })).toBe("{ <<<<<<<");
});
