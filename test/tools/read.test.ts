import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { specOf } from "../../src/core/tools/tool-spec";
import { onUnknownHost } from "../../src/core/workspace/network-path";
import { Workspace } from "../../src/core/workspace/workspace";
import { numbered, POSIX, toolsIn } from "./harness";

test("a whole file comes back bare, and the same with a BOM and CRLF", async () => {
  const { call, text, root } = toolsIn({ "a.ts": "one\ntwo\n", "b.ts": "\uFEFFone\r\ntwo\r\n", empty: "" });
  expect(await call("read_file", { path: "a.ts" })).toMatchObject({
    text: "one\ntwo\n",
    facts: { read: join(root, "a.ts") },
  });
  expect(await text("read_file", { path: join(root, "b.ts") })).toBe("one\ntwo\n");
  expect(await text("read_file", { path: "empty" })).toBe("[empty file]");
});

test("a range says where it lies, and one past the end says how long the file is", async () => {
  const { text } = toolsIn({ a: numbered(9, String) });
  expect(await text("read_file", { path: "a", offset: 3, limit: 2 })).toBe("[lines 3-4 of 9]\n3\n4\n");
  expect(await text("read_file", { path: "a", offset: 9, limit: 50 })).toBe("[lines 9-9 of 9]\n9\n");
  await expect(text("read_file", { path: "a", offset: 10 })).rejects.toThrow("the file has 9 lines");
  await expect(text("read_file", { path: "a", limit: 0 })).rejects.toThrow("start at 1");
});

test("following each page's offset gives the whole file, within the budget", async () => {
  const content = numbered(400, (n) => `const 変数${n} = "😀 ${n}";`);
  const { text } = toolsIn({ a: content });
  let whole = "";
  for (let offset = 1; offset;) {
    const page = await text("read_file", { path: "a", offset }, { budgetTokens: 300 });
    expect(estimateTokens(page)).toBeLessThanOrEqual(300);
    whole += page.slice(page.indexOf("\n") + 1).replace(/^«line \d+»\n/gm, "");
    offset = Number(/read on with offset (\d+)/.exec(page)?.[1]);
  }
  expect(whole).toBe(content);
});

test("reading an unchanged file again gives its content again, and it can then be edited", async () => {
  const { text, disk } = toolsIn({ "util.ts": "export const a = 1;\n" });
  await text("read_file", { path: "util.ts" });
  expect(await text("read_file", { path: "util.ts" })).toBe("export const a = 1;\n");
  await text("edit_file", { path: "util.ts", old_text: "1", new_text: "2" });
  expect(disk("util.ts")).toBe("export const a = 2;\n");
});

test("a line longer than the budget is cut, and the next can still be reached", async () => {
  const { text } = toolsIn({ "min.js": `${"x".repeat(5e6)}\nend\n` });
  const page = await text("read_file", { path: "min.js" }, { budgetTokens: 300 });
  expect(page).toMatch(/^\[lines 1-1 of 2; the line is cut after \d+ characters.*read on with offset 2\]\nx+$/);
  expect(estimateTokens(page)).toBeLessThanOrEqual(300);
});

test("binary files, a 1 GB file, a 50 MB line, folders and missing files are refused with the cause", async () => {
  const files = { "a.bin": Buffer.from([137, 80, 0, 1]), huge: "", line: Buffer.alloc(50 * 2 ** 20, "x"), "d/f": "" };
  const { text, root } = toolsIn(files);
  truncateSync(join(root, "huge"), 2 ** 30);
  await expect(text("read_file", { path: "a.bin" })).rejects.toThrow("a.bin is a binary");
  await expect(text("read_file", { path: "huge" })).rejects.toThrow("huge is 1024 MB, over the limit of 20 MB");
  await expect(text("edit_file", { path: "line", old_text: "x", new_text: "y" })).rejects.toThrow("line is 50 MB");
  await expect(text("read_file", { path: "d" })).rejects.toThrow("d is a folder");
  await expect(text("read_file", { path: "no/such" })).rejects.toThrow("no/such does not exist");
  await expect(text("read_file", { path: "a\0b" })).rejects.toThrow("not a valid path");
  expect(await text("search", { pattern: "x" })).toMatch(/^line\n1:x{300} \[.*\]$/);
});

test("a file that is not UTF-8 says so, in a read and in a search", async () => {
  const { text } = toolsIn({ a: Buffer.from("caf\xe9\n", "latin1"), b: "a real \uFFFD\n" });
  expect(await text("read_file", { path: "a" })).toMatch(/^\[not UTF-8.*\]\ncaf\uFFFD\n$/);
  expect(await text("search", { pattern: "caf" })).toMatch(/^a \[not UTF-8/);
  expect(await text("read_file", { path: "b" })).toBe("a real \uFFFD\n");
});

test("marks give the number of the line below, and never reach the file", async () => {
  const content = numbered(60, (n) => `row ${n};`);
  const { text, disk } = toolsIn({ a: content });
  const shown = await text("read_file", { path: "a" });
  expect(shown.match(/«.*\n.*/g)).toEqual(["«line 25»\nrow 25;", "«line 50»\nrow 50;"]);
  expect(await text("read_file", { path: "a", offset: 49, limit: 2 })).toContain("row 49;\n«line 50»\nrow 50;");
  await text("write_file", { path: "copy", content: shown });
  expect(disk("copy")).toBe(content);
  const [old_text, new_text] = ["row 24;\n«line 25»\nrow 25;", "row 24;\n«line 25»\nnew"];
  expect(await text("edit_file", { path: "a", old_text, new_text })).toBe("Edited a:25.");
  expect(disk("a")).toBe(content.replace("row 25;", "new"));
});

test("a number, boolean, list or absent value may come as a string or null", async () => {
  const { text, disk } = toolsIn({ a: "1\n2\n2\n" });
  expect(await text("read_file", { path: "a", offset: "3", limit: null })).toBe("[lines 3-3 of 3]\n2\n");
  expect(await text("search", { pattern: 1, path: null, glob: null, context: "" })).toBe("a\n1:1");
  const edits = JSON.stringify([{ old_text: "2", new_text: "null", all: "True" }]);
  await text("edit_file", { path: "a", old_text: null, new_text: null, all: "null", edits });
  expect(disk("a")).toBe("1\nnull\nnull\n");
  await expect(text("read_file", { path: "a", offset: "three" })).rejects.toThrow("offset: expected number");
  await expect(text("write_file", { path: "b", content: null })).rejects.toThrow("content: expected string");
});

test("a network path is judged by its text: only the hosts of the user's own folders are known", () => {
  const known = ["C:\\work", "\\\\NAS\\home\\me"];
  const unknown = [
    "\\\\host\\share\\a",
    "//host/share/a",
    "\\\\?\\UNC\\host\\share",
    "\\\\.\\pipe\\a",
    "\\\\nas@80\\a",
  ];
  expect(unknown.filter((path) => onUnknownHost(path, known))).toEqual(unknown);
  expect(["\\\\nas\\other\\a", "D:\\a", "/etc/a"].filter((path) => onUnknownHost(path, known))).toEqual([]);
});

test.runIf(POSIX)("a symlink loop and a named pipe are refused, not waited on", async () => {
  const { text, root } = toolsIn({ "d/a": "hit" });
  symlinkSync("loop", join(root, "loop"));
  symlinkSync("gone/../dangling", join(root, "dangling"));
  symlinkSync("..", join(root, "d/up"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  await expect(text("read_file", { path: "loop" })).rejects.toThrow("links form a loop");
  await expect(text("read_file", { path: "dangling" })).rejects.toThrow("links form a loop");
  await expect(text("read_file", { path: "pipe" })).rejects.toThrow("pipe or socket");
  await expect(text("search", { pattern: "a", path: "pipe" })).rejects.toThrow("Only files and folders");
  expect(await text("list_files", {})).toBe("d/a");
  expect(await text("search", { pattern: "hit" })).toBe("d/a\n1:hit");
});

test("a workspace needs a folder", () => {
  expect(() => new Workspace({ roots: [], ripgrep: async () => "", ignore: () => [] })).toThrow("Open a folder");
});

test("the tools' names, descriptions and schemas take under a seventh of an 8,000-token window", () => {
  expect(estimateTokens(JSON.stringify(toolsIn().tools.map(specOf)))).toBeLessThan(8000 / 7);
});
