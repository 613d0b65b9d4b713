import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../package.json";
import { packageCarryover } from "../scripts/vsix";
import { openProject, signal } from "./project/open-project";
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
  expect(statSync(vsix).size).toBeLessThan(4 * 2 ** 20);
}, 180_000);

test("the packed command line searches, edits and calls MCP with nothing but its declared dependencies", async () => {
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
      call("mcp", { server: "demo", tool: "get-sum", input: { a: 2, b: 3 } }),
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
  // A headless run has nobody to ask, so the server is approved beforehand.
  const { project, home } = openProject({}, { root: cwd });
  await project.mcpCatalogue(signal);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    CARRYOVER_HOME: home,
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: api.url,
  };
  const program = join(installed, "package", manifest.bin.carryover);
  const run = await execa(process.execPath, [program, "-p", "Respell it", "--permission-mode", "auto"], {
    cwd,
    env,
    extendEnv: false,
    stdin: "ignore",
  });

  expect(run.stdout).toContain("Respelled.");
  expect(api.requests.at(-1)?.text).toMatch(/Spell like Webster.*a colour.*Keep lines short.*sum of 2 and 3 is 5/s);
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("a color\n");
  expect(existsSync(join(cwd, "NOTES.md"))).toBe(true);
}, 180_000);
