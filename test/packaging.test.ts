import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../package.json";
import { packageCarryover } from "../scripts/vsix";
import { EVERYTHING, mcpJson } from "./project/reference-server";
import { call, say, startFakeApi } from "./support/fake-api";
import { tempFolder } from "./support/folder";

const LOCAL = ["node_modules", ".git", "dist", "test-results"];

test("the .vsix holds what the manifest names, and no source, test, demo or command line", async () => {
  const vsix = join(tempFolder(), "carryover.vsix");
  const files = await packageCarryover(vsix);
  const named = JSON.stringify(manifest).match(/media\/[\w./-]+/g) ?? [];
  expect(files).toEqual(
    expect.arrayContaining([...named, "dist/extension.js", "dist/webview.js", "README.md", "CHANGELOG.md", "LICENSE"]),
  );
  const RUNS =
    /^(dist\/(extension|webview|codicon)|media\/|l10n\/|package(\.nls.*)?\.json$|(README|CHANGELOG)\.md$|LICENSE$)/;
  expect(files.filter((file) => !RUNS.test(file) || /\.(map|tsx?)$/.test(file))).toEqual([]);
  expect(statSync(vsix).size).toBeLessThan(3 * 2 ** 20);
}, 180_000);

test("the packed command line edits and searches with nothing but its declared dependencies", async () => {
  const [checkout, installed] = [tempFolder(), tempFolder()];
  for (const name of readdirSync("."))
    if (!LOCAL.includes(name)) cpSync(name, join(checkout, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(checkout, "node_modules"), "junction");
  const { stdout } = await execa("npm", ["pack", "--json", "--pack-destination", installed], { cwd: checkout });
  const [packed]: [{ filename: string; files: { path: string }[] }] = JSON.parse(stdout);
  const RUNS = /^(dist\/cli|l10n\/|package\.json$|README|LICENSE$)/;
  expect(packed.files.map(({ path }) => path).filter((path) => !RUNS.test(path))).toEqual([]);

  await execa("tar", ["-xzf", packed.filename], { cwd: installed });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(join(installed, "node_modules", name, ".."), { recursive: true });
    symlinkSync(resolve("node_modules", name), join(installed, "node_modules", name), "junction");
  }
  const api = await startFakeApi({
    steps: [
      call("search", { pattern: "colour" }),
      call("edit_file", { path: "a.txt", old_text: "colour", new_text: "color" }),
      call("notes", { action: "add", section: "decisions", text: "Spell it color." }),
      say("Respelled."),
    ],
  });
  onTestFinished(api.close);
  // Each of these files is read by a library that loads on first use.
  const cwd = tempFolder({
    "a.txt": "a colour\n",
    "AGENTS.md": "@style.md",
    "style.md": "Spell like Webster.",
    ".claude/rules/text.md": "---\npaths: '*.txt'\n---\nKeep lines short.",
    ".mcp.json": mcpJson({ demo: EVERYTHING }),
  });
  const env = {
    PATH: process.env.PATH,
    CARRYOVER_HOME: tempFolder(),
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: api.url,
  };
  const program = join(installed, "package", manifest.bin.carryover);
  const run = await execa(process.execPath, [program, "-p", "Respell it", "--permission-mode", "edits"], {
    cwd,
    env,
    extendEnv: false,
    stdin: "ignore",
    all: true,
  });

  expect(run.stdout).toContain("Respelled.");
  expect(run.all).toContain("The programs in .mcp.json do not run");
  expect(api.requests.at(-1)?.text).toMatch(/Spell like Webster.*a colour.*Keep lines short/s);
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("a color\n");
  expect(existsSync(join(cwd, "NOTES.md"))).toBe(true);
}, 180_000);
