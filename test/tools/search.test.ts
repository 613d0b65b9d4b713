import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { PathFinder } from "../../src/core/workspace/find-paths";
import { Workspace } from "../../src/core/workspace/workspace";
import { tempFolder } from "../support/folder";
import { numbered, POSIX, toolsIn } from "./harness";

const PROJECT = {
  ".gitignore": "node_modules\nbuilt.ts\n",
  ".git/HEAD": "needle",
  ".github/ci.yml": "needle\n",
  "node_modules/x/index.ts": "needle\n",
  "built.ts": "needle\n",
  "src/app/(auth)/[id]/page.tsx": "needle\n",
  "src/user-service.ts": "\uFEFFneedle\r\nafter\r\n",
  "src/notes.md": "before\nneedle\n",
};

test("matches are grouped by file, with hidden files and without git-ignored ones", async () => {
  const { text } = toolsIn(PROJECT);
  expect(await text("search", { pattern: "^needle$", glob: "**/*" })).toBe(
    ".github/ci.yml\n1:needle\nsrc/app/(auth)/[id]/page.tsx\n1:needle\nsrc/notes.md\n2:needle\nsrc/user-service.ts\n1:needle",
  );
  expect(await text("search", { pattern: "needle", glob: "*.ts", context: 1 })).toBe(
    "src/user-service.ts\n1:needle\n2-after",
  );
  expect(await text("search", { pattern: "needle", path: "node_modules" })).toBe("node_modules/x/index.ts\n1:needle");
  expect(await text("search", { pattern: "--files" })).toBe("No matches.");
});

test.each([
  [{ glob: "*.{md,yml}" }, ".github/ci.yml\nsrc/notes.md"],
  [{ glob: "src/app/(auth)/[id]/*" }, "src/app/(auth)/[id]/page.tsx"],
  [{ path: "src", glob: "app/**" }, "src/app/(auth)/[id]/page.tsx"],
  [{ path: "src", glob: "!*.ts*" }, "src/notes.md"],
  [{ path: "src/notes.md" }, "src/notes.md"],
  [{ glob: "*.go" }, "No files."],
])("list_files with %j", async (input, expected) => {
  expect(await toolsIn(PROJECT).text("list_files", input)).toBe(expected);
});

test("a listing too long for its budget closes the largest folders", async () => {
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`data/big/file-${n}.json`, ""]));
  const { text } = toolsIn({ ...many, "src/a/b.ts": "", "README.md": "" });
  expect(await text("list_files", {}, { budgetTokens: 300 })).toBe("README.md\ndata/big/ (200 files)\nsrc/a/b.ts");
  const flat = await text("list_files", { path: "data/big" }, { budgetTokens: 300 });
  expect(estimateTokens(flat)).toBeLessThanOrEqual(300);
  expect(flat).toContain(`[${200 - (flat.split("\n").length - 1)} more;`);
});

test("too many matches are cut, and say so", async () => {
  const { call } = toolsIn({ a: numbered(500_000, (n) => `match ${n}`) });
  const { text, lean = "" } = await call("search", { pattern: "match" }, { budgetTokens: 400 });
  expect(text.length).toBeLessThan(5 * 2 ** 20);
  expect(text).toMatch(/stopped early: too many matches.*$/);
  expect(lean).toMatch(/^a\n1:match 1\n.*narrow the pattern, path or glob\]$/s);
  expect(estimateTokens(lean)).toBeLessThanOrEqual(400);
});

test("patterns that would explode are answered or refused, and a bad one is explained", async () => {
  const { text } = toolsIn({ a: `${"a".repeat(100_000)}!\n`, ["a".repeat(60)]: "" });
  expect(await text("search", { pattern: "^(a+)+$" })).toBe("No matches.");
  await expect(text("search", { pattern: "((a{1000}){1000}){1000}" })).rejects.toThrow("size limit");
  await expect(text("search", { pattern: "(" })).rejects.toThrow("unclosed group");
  await expect(text("list_files", { glob: `${"*a".repeat(9)}b` })).rejects.toThrow("too complex");
  expect(await text("list_files", { glob: "(a+)+b" })).toBe("No files.");
  await expect(text("search", { pattern: "a", path: "nowhere" })).rejects.toThrow("nowhere does not exist");
});

test("a file that turns binary after a match does not garble the next, and one named outright says what it is", async () => {
  const late = `hit\n${"text\n".repeat(50_000)}\0`;
  const { text } = toolsIn({ a: late, b: late, c: late, ".env": "hit\n", "x.bin": "\0hit" });
  expect(await text("search", { pattern: "hit" })).toBe("a\n1:hit\nb\n1:hit\nc\n1:hit");
  expect(await text("search", { pattern: "hit", path: "x.bin" })).toBe("x.bin is a binary file, and it matches.");
});

test.runIf(POSIX).each(["-", "--help", "a b", "$(touch x)", "日本語 😀", "a:1:b", "...", "back\\slash", "two\nlines"])(
  "a file named %j is written, read, listed and searched",
  async (name) => {
    const { text } = toolsIn();
    const shown = name.includes("\n") ? JSON.stringify(name) : name;
    await text("write_file", { path: name, content: "hit\n" });
    expect(await text("read_file", { path: name })).toBe("hit\n");
    expect(await text("list_files", {})).toBe(shown);
    expect(await text("search", { pattern: "hit", path: name })).toBe(`${shown}\n1:hit`);
  },
);

test("the ignore list holds in every file tool, in any letter case", async () => {
  const files = { ".env": "SECRET=1", "api/.ENV.local": "SECRET=2", "vault/a": "SECRET=3", ".env.example": "SECRET=" };
  const { text, workspace, disk } = toolsIn(files, { ignore: () => [".env*", "!.env.example", "vault/"] });
  for (const path of [".env", "api/.ENV.local", "api/../.env", "vault/a"]) {
    const input = { path, pattern: "S", old_text: "SECRET", new_text: "x", content: "x" };
    for (const tool of ["read_file", "search", "list_files", "edit_file", "write_file"])
      await expect(text(tool, input)).rejects.toThrow("ignore list");
  }
  expect(disk(".env")).toBe("SECRET=1");
  expect(await text("search", { pattern: "SECRET" })).toBe(".env.example\n1:SECRET=");
  expect(await text("search", { pattern: "SECRET", glob: ".env" })).toBe("No matches.");
  expect(await text("search", { pattern: "SECRET", path: "vault" })).toBe("No matches.");
  expect(await text("list_files", {})).toBe(".env.example");
  expect(await new PathFinder(workspace).find("v")).toEqual([".env.example"]);
});

test.runIf(POSIX)("the ignore list holds at both ends of a symlink", async () => {
  const { text, root } = toolsIn({ "a.pem": "secret", prod: "secret" });
  symlinkSync("a.pem", join(root, "innocent"));
  symlinkSync("prod", join(root, ".env"));
  for (const path of ["innocent", ".env"]) await expect(text("read_file", { path })).rejects.toThrow("ignore list");
});

test("every folder of a workspace is searched, under paths that can be read", async () => {
  const second = tempFolder({ "b.ts": "hit" });
  const { text, workspace } = toolsIn({ "a.ts": "hit" }, { roots: [second] });
  const label = `../${basename(second)}/b.ts`;
  expect(await text("search", { pattern: "hit" })).toBe(`${label}\n1:hit\na.ts\n1:hit`);
  expect(await text("list_files", {})).toBe(`${label}\na.ts`);
  expect(await text("read_file", { path: label })).toBe("hit");
  expect(await new PathFinder(workspace).find("b.ts")).toContain(label);
});

test("mentions find files and folders by a fuzzy query, best first", async () => {
  const noise = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`buses/rsvc/${n}`, ""]));
  const finder = new PathFinder(toolsIn({ ...PROJECT, ...noise }).workspace);
  expect((await finder.find("user"))[0]).toBe("src/user-service.ts");
  expect((await finder.find("USRSVC"))[0]).toBe("src/user-service.ts");
  expect((await finder.find("(auth"))[0]).toBe("src/app/(auth)/");
  expect(await finder.find("src\\notes")).toEqual(["src/notes.md"]);
  expect(await finder.find("built")).toEqual([]);
  expect(await finder.find("")).toContain("src/");
});

test("a missing ripgrep is named", async () => {
  const { text } = toolsIn({}, { ripgrep: async () => join(tempFolder(), "rg") });
  await expect(text("list_files", {})).rejects.toThrow(/rg could not start/);
});

test.runIf(POSIX).each(["kill -9 $$", "echo panicked >&2; exit 101"])(
  "a ripgrep that ends by %j is an error",
  async (end) => {
    const program = join(tempFolder({ rg: `#!/bin/sh\n${end}\n` }), "rg");
    chmodSync(program, 0o755);
    const { text } = toolsIn({ a: "hit" }, { ripgrep: async () => program });
    await expect(text("search", { pattern: "hit" })).rejects.toThrow("crashed or was killed");
    await expect(text("list_files", {})).rejects.toThrow("crashed or was killed");
  },
);

test.each([true, false])("ignore files above the project hide nothing (a repository: %s)", async (repository) => {
  const project = { ".gitignore": "*.log\n", ".ignore": "src\n", "src/a.ts": "hit", "src/a.log": "hit" };
  const above = tempFolder({
    ".gitignore": "*\n",
    ...Object.fromEntries(Object.entries(project).map(([name, text]) => [`p/${name}`, text])),
  });
  if (repository) execFileSync("git", ["init", "-q"], { cwd: join(above, "p") });
  const workspace = new Workspace({ roots: [join(above, "p")], ripgrep: async () => rgPath, ignore: () => [] });
  const { text } = toolsIn();
  expect(await text("list_files", {}, { workspace })).toBe(".gitignore\n.ignore\nsrc/a.ts");
  expect(await text("search", { pattern: "hit", path: "src" }, { workspace })).toBe("src/a.ts\n1:hit");
});

test.each(["packages/x/**", "**/x/**", "{packages,apps}/x/*"])(
  "the glob %s finds its matches among far more",
  async (glob) => {
    const flood = numbered(200_000, (n) => `match ${n}`);
    const { text } = toolsIn({ a: flood, "packages/a/a": flood, "packages/x/a": "match", "packages/z/a": flood });
    expect(await text("search", { pattern: "match", glob })).toBe("packages/x/a\n1:match");
  },
);

test.runIf(POSIX)("a glob does not lead out of the workspace", async () => {
  const outside = tempFolder({ a: "hit" });
  const { text, root } = toolsIn();
  symlinkSync(outside, join(root, "link"));
  for (const glob of ["link/**", `../${basename(outside)}/**`])
    expect(await text("search", { pattern: "hit", glob })).toBe("No matches.");
});

test("a file that git tracks is found once, although an ignore rule matches it", async () => {
  const { text, root } = toolsIn({ ".gitignore": "lib\n", "lib/kept": "hit", "lib/built": "hit", "lib/bin": "\0hit" });
  for (const args of [
    ["init", "-q"],
    ["add", "-f", "lib/kept", "lib/bin"],
  ])
    execFileSync("git", args, { cwd: root });
  expect(await text("list_files", {})).toBe(".gitignore\nlib/bin\nlib/kept");
  expect(await text("search", { pattern: "hit" })).toBe("lib/kept\n1:hit");
  expect(await text("search", { pattern: "hit", path: "lib" })).toBe("lib/built\n1:hit\nlib/kept\n1:hit");
});
