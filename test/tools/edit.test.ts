import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SECRET_MASK } from "../../src/core/base/secrets";
import { replaceText } from "../../src/core/tools/replace-text";
import { FileChangedError } from "../../src/core/workspace/workspace";
import { numbered, POSIX, toolsIn, UnsavedBuffers } from "./harness";

const raw = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["CRLF with a BOM", "\xef\xbb\xbfcaf\xc3\xa9\r\n", "\r\n"],
  ["Windows-1252", "caf\xe9 \x80\r\n", "\r\n"],
  ["Shift-JIS", "\x95\x5c\x8e\xa6\n", "\n"],
])("an edit to a %s file goes in literally and keeps every other byte", async (_, other, eol) => {
  const { call, bytes, workspace } = toolsIn({ a: raw(`${other}one${eol}two${eol}${other}`) });
  const original = bytes("a");
  const { changed } = await call("edit_file", { path: "a", old_text: "one\ntwo", new_text: "$&\n$1\ntwo" });
  expect(bytes("a")).toEqual(raw(`${other}$&${eol}$1${eol}two${eol}${other}`));
  await workspace.change("a", changed?.after, changed?.before);
  expect(bytes("a")).toEqual(original);
});

test("an edit that cannot keep the encoding is refused, and the file is untouched", async () => {
  const files = { legacy: raw("caf\xe9 au lait\nplain\n"), wide: Buffer.from("\uFEFFplain", "utf16le") };
  const { call, bytes } = toolsIn(files);
  await expect(call("edit_file", { path: "legacy", old_text: "lait", new_text: "x" })).rejects.toThrow("not UTF-8");
  await expect(call("edit_file", { path: "legacy", old_text: "plain", new_text: "é" })).rejects.toThrow("not UTF-8");
  await expect(call("write_file", { path: "legacy", content: "x" })).rejects.toThrow("not UTF-8");
  await expect(call("edit_file", { path: "wide", old_text: "p", new_text: "x" })).rejects.toThrow("UTF-16");
  expect({ legacy: bytes("legacy"), wide: bytes("wide") }).toEqual(files);
});

test("a buffer that misread the encoding is not saved over the file", async () => {
  const editor = new UnsavedBuffers();
  const { call, bytes, root } = toolsIn({ a: raw("caf\xe9\nplain\n") }, { editor });
  editor.buffers.set(join(root, "a"), "caf\uFFFD\nplain\n");
  await call("edit_file", { path: "a", old_text: "plain", new_text: "x" });
  expect(bytes("a")).toEqual(raw("caf\xe9\nx\n"));
});

test("with any mix of line endings, an edit changes its own line alone", () => {
  const endings = fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 3, maxLength: 8 });
  const property = fc.property(endings, fc.nat(), (eols, pick) => {
    const at = 1 + (pick % (eols.length - 2));
    const lines = eols.map((eol, index) => `<${index}>${eol}`);
    const [old, next] = [`<${at - 1}>\n<${at}>\n<${at + 1}>`, `<${at - 1}>\na\nb\n<${at + 1}>`];
    expect(replaceText(lines.join(""), old, next, false)).toBe(lines.with(at, `a${eols[at]}b${eols[at]}`).join(""));
  });
  return fc.assert(property, { seed: 1 });
});

test("replacing all agrees with the language's own, in LF and CRLF files", () => {
  const text = (minLength: number) => fc.string({ unit: fc.constantFrom("a", "b", "\n"), minLength, maxLength: 4 });
  const property = fc.property(text(0), text(1), text(0), text(0), (lead, old, trail, next) => {
    fc.pre(old !== next);
    const file = `${lead}${old}${trail}\n`;
    const crlf = (lf: string) => lf.replaceAll("\n", "\r\n");
    expect(replaceText(file, old, next, true)).toBe(file.replaceAll(old, next));
    expect(replaceText(crlf(file), old, next, true)).toBe(crlf(file.replaceAll(old, next)));
  });
  return fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("an ambiguous or missing old_text gets an error that shows the way", async () => {
  const { call, disk } = toolsIn({ a: "x = 1\nif (ready) {\n\tstart();\n}\nx = 1\n" });
  const edit = (old_text: string) => call("edit_file", { path: "a", old_text, new_text: "y" });
  await expect(edit("x = 1")).rejects.toThrow("several places (lines 1, 5)");
  await expect(edit("if (ready) {\n  start();")).rejects.toThrow("from line 2:\nif (ready) {\n\tstart();");
  await expect(edit("nothing like it")).rejects.toThrow("Read the file again");
  await expect(edit("")).rejects.toThrow("old_text is empty");
  expect(disk("a")).toContain("x = 1\nif (ready)");
});

test("a character that only looks the same is named", async () => {
  const { call } = toolsIn({ a: "intro\nsee pages 3\u20135 of the guide\nsay\u00a0it\n" });
  const edit = (old_text: string) => call("edit_file", { path: "a", old_text, new_text: "y" });
  await expect(edit("pages 3-5 of")).rejects.toThrow(/"-" where the file has "\u2013" \(U\+2013\).*from line 2:/s);
  await expect(edit("say it")).rejects.toThrow(/U\+00A0.*from line 3:/s);
});

test("the nearest text is the passage that is most alike, not the first with a line in common", async () => {
  const body = (name: string) =>
    `function ${name}() {\n  const result = await somethingLongAndShared(options);\n  return ${name}Of(result);\n}\n`;
  const { call } = toolsIn({ a: ["load", "save", "drop"].map(body).join("") });
  const old_text = body("save").replace("return", "return await");
  await expect(call("edit_file", { path: "a", old_text, new_text: "" })).rejects.toThrow("from line 5:\nfunction save");
});

test.each([
  ["two", "two\n\nfour", "3-4"],
  ["two\n", "two\nthree", "3"],
  ["\ntwo", "", "1"],
])("an edit at the end of a file, from %j to %j, names only lines that exist", async (old_text, new_text, lines) => {
  const { text } = toolsIn({ a: "one\ntwo\n" });
  expect(await text("edit_file", { path: "a", old_text, new_text })).toBe(`Edited a:${lines}.`);
});

test("several edits are made in order and give their lines, or none is made and each failure is named", async () => {
  const content = numbered(40, (n) => `<${n}>`);
  const { text, disk } = toolsIn({ a: content });
  const edit = (...pairs: string[][]) =>
    text("edit_file", { path: "a", edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) });
  await expect(edit(["<1>", "x"], ["absent", "x"], ["1", "x"])).rejects.toThrow(
    /^No edit was made.\nEdit 2: .*not found.*\nEdit 3: .*several places/,
  );
  expect(disk("a")).toBe(content);
  expect(await edit(["<30>", "z"], ["<2>", "a\nb"], ["b", "b\nc"])).toBe("Edited a:2-4, 32.");
  expect(disk("a")).toBe(content.replace("<2>", "a\nb\nc").replace("<30>", "z"));
});

test("what is typed while a replace-all waits is not replaced", async () => {
  const editor = new UnsavedBuffers();
  const { prepare, root } = toolsIn({ a: "old 1\nkeep\nold 2\n" }, { editor });
  const edit = await prepare("edit_file", { path: "a", old_text: "old", new_text: "new", all: true });
  editor.buffers.set(join(root, "a"), "my old\nold 1\nkeep old\nold 2\n");
  await edit.run();
  expect(editor.buffers.get(join(root, "a"))).toBe("my old\nnew 1\nkeep old\nnew 2\n");
});

test("the mask of a secret is never written in its place", async () => {
  const { call, disk } = toolsIn({ a: "key = real\n" });
  const masked = `key = ${SECRET_MASK}`;
  await expect(call("write_file", { path: "a", content: masked })).rejects.toThrow("stands for a secret");
  await expect(call("edit_file", { path: "a", old_text: masked, new_text: "" })).rejects.toThrow("stands for a secret");
  await expect(call("edit_file", { path: "a", old_text: "key", new_text: masked })).rejects.toThrow("stands for");
  expect(disk("a")).toBe("key = real\n");
});

test("replacing more matches than the limit is refused", () => {
  expect(() => replaceText("a".repeat(100_001), "a", "b", true)).toThrow("over 100000 matches");
});

test("unsaved typing survives an edit elsewhere in the file, also if typed during approval", async () => {
  const editor = new UnsavedBuffers();
  const saved = numbered(60, (n) => `line ${n};`);
  const { prepare, call, disk, root } = toolsIn({ a: saved }, { editor });
  const path = join(root, "a");
  editor.buffers.set(path, saved.replace("line 5;", "typ"));
  const edit = await prepare("edit_file", { path: "a", old_text: "line 50;", new_text: "agent" });
  const typed = saved.replace("line 5;", "typed");
  editor.buffers.set(path, typed);
  const { changed, text } = await edit.run();
  expect(editor.buffers.get(path)).toBe(typed.replace("line 50;", "agent"));
  expect(changed?.before).toBe(typed);
  expect(text).toContain("Not on disk");
  expect(disk("a")).toBe(saved);
  await expect(call("write_file", { path: "a", content: "" })).rejects.toThrow("unsaved typing");
});

test("a change made during approval is not overwritten", async () => {
  const { prepare, disk, root } = toolsIn({ a: "old" });
  const edit = await prepare("edit_file", { path: "a", old_text: "old", new_text: "agent" });
  const write = await prepare("write_file", { path: "a", content: "agent" });
  const create = await prepare("write_file", { path: "b", content: "agent" });
  for (const name of ["a", "b"]) writeFileSync(join(root, name), "user");
  await expect(edit.run()).rejects.toThrow(FileChangedError);
  await expect(write.run()).rejects.toThrow(FileChangedError);
  await expect(create.run()).rejects.toThrow(FileChangedError);
  expect([disk("a"), disk("b")]).toEqual(["user", "user"]);
});

test("a write makes folders, keeps a BOM and CRLF, and reports new errors", async () => {
  const editor = new UnsavedBuffers();
  const { text, disk } = toolsIn({ old: "\uFEFFa\r\nb\r\n" }, { editor });
  expect(await text("write_file", { path: "x/y/new", content: "a\n" })).toBe("Created x/y/new.");
  editor.problems = ["2: Cannot find name 'd'."];
  expect(await text("write_file", { path: "old", content: "c\nd\n" })).toBe(
    "Wrote old.\nNew errors:\n2: Cannot find name 'd'.",
  );
  expect([disk("x/y/new"), disk("old")]).toEqual(["a\n", "\uFEFFc\r\nd\r\n"]);
});

test.runIf(POSIX)("a write swaps in a whole new file, keeping its mode and symlinks to it", async () => {
  const { call, disk, root } = toolsIn({ run: "old" });
  const file = join(root, "run");
  chmodSync(file, 0o775);
  symlinkSync("run", join(root, "link"));
  const { ino } = statSync(file);
  await call("edit_file", { path: "link", old_text: "old", new_text: "new" });
  expect(disk("run")).toBe("new");
  expect(statSync(file).ino).not.toBe(ino);
  expect(statSync(file).mode & 0o777).toBe(0o775);
  expect(lstatSync(join(root, "link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(root).sort()).toEqual(["link", "run"]);
});

test.skipIf(process.getuid?.() === 0)("a read-only file is left alone", async () => {
  const { call, disk, root } = toolsIn({ a: "old" });
  chmodSync(join(root, "a"), 0o444);
  await expect(call("write_file", { path: "a", content: "new" })).rejects.toThrow("read-only");
  expect(disk("a")).toBe("old");
});

test.runIf(POSIX)("a write that runs out of room leaves the old file, and nothing else", () => {
  const { disk, root } = toolsIn({ a: "old" });
  const write = `require("./src/core/workspace/replace-file.ts").replaceFile(process.argv[1], Buffer.alloc(1e7))`;
  const limited = ["-c", 'ulimit -f 2000; exec "$@"', "sh", process.execPath, "--require", "tsx/cjs", "-e", write];
  const { stderr } = spawnSync("/bin/sh", [...limited, join(root, "a")], { env: {}, encoding: "utf8" });
  expect(stderr).toContain("EFBIG");
  expect([disk("a"), readdirSync(root)]).toEqual(["old", ["a"]]);
});
