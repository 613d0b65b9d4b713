import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folder";
import { openProject, SAVED_AS, signal } from "./open-project";

const NONE = new Set<string>();

test("a project with no set-up adds nothing, asks nothing and warns of nothing", async () => {
  const { project, warnings, asks } = openProject({ "src/a.ts": "" });
  expect(await project.rules()).toEqual({ text: "", names: [], compactInstructions: "" });
  expect(await project.scopedRules("src/a.ts", NONE)).toBeUndefined();
  expect(await project.skillCatalogue()).toBe("");
  expect(await project.mcpCatalogue(signal)).toBe("");
  expect(await project.sessionStart("startup", signal)).toBe("");
  expect([...warnings, ...asks]).toEqual([]);
});

describe("root rules", () => {
  test("come from every usual place, in any letter case, without nested or scoped ones", async () => {
    const { project } = openProject({
      "agents.md": "one",
      "Claude.MD": "two",
      ".claude/CLAUDE.md": "three",
      ".github/copilot-instructions.md": "four",
      "CLAUDE.local.md": "five",
      ".claude/rules/style/names.md": "---\ndescription: hidden\n---\nsix",
      ".claude/rules/api.md": "---\npaths: [src/**]\n---\nscoped",
      ".claude/rules/notes.txt": "not a rule",
      "src/AGENTS.md": "nested",
    });
    const { text } = await project.rules();
    expect(text.match(/^\w.*/gm)).toEqual(["one", "two", "three", "four", "five", "six"]);
  });

  test("appear once when one file links to, imports or copies another", async () => {
    const { project, root } = openProject({
      "AGENTS.md": "use pnpm only",
      ".claude/CLAUDE.md": "@../AGENTS.md",
      "CLAUDE.local.md": "use pnpm only\n",
    });
    symlinkSync("AGENTS.md", join(root, "CLAUDE.md"));
    expect((await project.rules()).text.match(/use pnpm only/g)).toHaveLength(1);
  });

  test("follow the disk", async () => {
    const { project, root } = openProject({ "AGENTS.md": "old" });
    await project.rules();
    writeFileSync(join(root, "AGENTS.md"), "new");
    writeFileSync(join(root, "CLAUDE.md"), "added");
    expect((await project.rules()).text.match(/^\w.*/gm)).toEqual(["new", "added"]);
  });

  test("lose their comment blocks, but not comments in code", async () => {
    const { project } = openProject({ "CLAUDE.md": "<!-- for people\n@a.md -->\n\nKeep\n\n```\n<!-- code -->\n```\n" });
    expect((await project.rules()).text).toBe('<rules file="CLAUDE.md">\nKeep\n\n```\n<!-- code -->\n```\n</rules>');
  });

  test.each(SAVED_AS)("give their compact instructions, saved %s", async (_, save) => {
    const text =
      "# Rules\n```\n# Compact instructions\n```\n## Compact Instructions\nKeep SQL.\n### More\nAnd ids.\n## Style\nTabs";
    const { compactInstructions } = await openProject({ "CLAUDE.md": save(text) }).project.rules();
    expect(compactInstructions.split(/\s*\n/)).toEqual(["Keep SQL.", "### More", "And ids."]);
  });

  test("leave out a file that is not text or is too large, and keep the rest", async () => {
    const { project, warnings } = openProject({
      "AGENTS.md": Buffer.from("wide", "utf16le"),
      "CLAUDE.md": "x".repeat(2 ** 20 + 1),
      "CLAUDE.local.md": "fine",
      ".cursorrules": Buffer.from("café", "latin1"),
    });
    expect((await project.rules()).names).toEqual(["CLAUDE.local.md"]);
    expect(warnings).toEqual([
      expect.stringMatching(/^AGENTS.md.*UTF-16/),
      expect.stringMatching(/^CLAUDE.md.*1 MB/),
      expect.stringMatching(/^.cursorrules is not UTF-8/),
    ]);
  });
});

describe("imports", () => {
  test("are relative to their file, skip code and mentions, and survive a cycle", async () => {
    const { project, warnings } = openProject({
      "CLAUDE.md":
        "See @docs/a.md, and (@my\\ file.md#top). Not `@x.md`, me@x.md, @alice or @types/node.\n```\n@x.md\n```",
      "docs/a.md": "@__b__.md",
      "docs/__b__.md": "@../CLAUDE.md @../package.json",
      "package.json": '{ "see": "a @x.md" }',
      "my file.md": "spaced",
      "x.md": "never",
    });
    const { names } = await project.rules();
    expect(names).toEqual(["CLAUDE.md", "docs/a.md", "docs/__b__.md", "package.json", "my file.md"]);
    expect(warnings).toEqual([]);
  });

  test("stop after five hops", async () => {
    const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`${n}.md`, `@${n + 1}.md`]));
    const { project, warnings } = openProject({ "CLAUDE.md": "@1.md", ...chain });
    expect((await project.rules()).names.at(-1)).toBe("5.md");
    expect(warnings).toEqual([expect.stringMatching(/^5.md:1: .*@6.md/)]);
  });

  test("never bring in what is outside the workspace or ignored, also through links", async () => {
    const outside = tempFolder({ "private.md": "PRIVATE" });
    const { project, root, warnings } = openProject({
      "CLAUDE.md": `Kept\n@${outside}/private.md\n@.env\n@link.md\n@./missing`,
      ".env": "PRIVATE",
      ".claude/rules/own.md": "Also kept",
    });
    symlinkSync(".env", join(root, "link.md"));
    symlinkSync(join(outside, "private.md"), join(root, "AGENTS.md"));
    symlinkSync(outside, join(root, ".claude/rules/shared"));
    symlinkSync(".", join(root, ".claude/rules/loop"));
    const { text, names } = await project.rules();
    expect(text).not.toContain("PRIVATE");
    expect(names).toEqual(["CLAUDE.md", ".claude/rules/own.md"]);
    expect(warnings.filter((warning) => warning.startsWith("CLAUDE.md"))).toEqual([
      expect.stringMatching(/:2: .*outside the workspace/),
      expect.stringMatching(/:3: \.env is on the ignore list/),
      expect.stringMatching(/:4: \.env is on the ignore list/),
      expect.stringMatching(/:5: .*names no file/),
    ]);
  });
});

describe("scoped rules", () => {
  test("of the folders above a file load outermost first, unless they are in the window", async () => {
    const { project, root } = openProject({
      "AGENTS.md": "root",
      "src/AGENTS.md": "outer @../AGENTS.md",
      "src/api/claude.md": "inner",
      "src/ui/AGENTS.md": "sibling",
      "node_modules/x/AGENTS.md": "a stranger's",
    });
    const first = await project.scopedRules(join(root, "src/api/a.ts"), NONE);
    expect(first?.names).toEqual(["src/AGENTS.md", "src/api/claude.md"]);
    expect(await project.scopedRules("src/api/b.ts", new Set(first?.names))).toBeUndefined();
    expect(await project.scopedRules("node_modules/x/index.js", NONE)).toBeUndefined();
    expect(await project.scopedRules(join(tempFolder({ "AGENTS.md": "elsewhere" }), "a.ts"), NONE)).toBeUndefined();
  });

  const FORMS = [
    'paths:\n  - "src/**/*.{ts,tsx}"\n  - "lib/*"',
    "paths:\n  - **/*.tsx\n  - lib/*",
    "Paths: src/**/*.{ts,tsx}, lib/*",
    "paths: ['./src/ui/', 'lib']",
    "paths: ['**', '!docs/**']",
  ];
  test.each(FORMS.flatMap((form) => SAVED_AS.map(([how, save]) => [form, how, save] as const)))(
    "match by %j, saved %s",
    async (form, _, save) => {
      const { project, warnings } = openProject({ ".claude/rules/ui.md": save(`---\n${form}\n---\nUse hooks.\n`) });
      expect((await project.rules()).text).toBe("");
      for (const path of ["src/ui/a.tsx", "lib/b.js"])
        expect((await project.scopedRules(path, NONE))?.text).toBe(
          '<rules file=".claude/rules/ui.md">\nUse hooks.\n</rules>',
        );
      expect(await project.scopedRules("docs/a.md", NONE)).toBeUndefined();
      expect(warnings).toEqual([]);
    },
  );

  test.each([
    ["paths:\n  - src/app/(shop)/**", "src/app/(shop)/page.tsx"],
    ['paths: "src/app/\\(shop\\)/[id]/*.tsx"', "src/app/(shop)/[id]/page.tsx"],
    ["paths: src/*.@(ts|js)", "src/a.js"],
    ["paths: src\\api\\**", "src/api/a.ts"],
    ['paths:\n  - "src\\tests\\(old)\\*.ts"', "src/tests/(old)/a.ts"],
    ['paths: ["src\\\\api\\\\**"]', "src/api/a.ts"],
    ["paths: # where\n  - **/*.ts # all of them\n  # none\n  - lib", "src/a.ts"],
    ["description: Use when: typing\npaths: src/** # the code", "src/a.ts"],
    ["paths: [**/*.css, **/*.ts] # both", "src/a.ts"],
    ['paths: "*.css", "src/*.ts"', "src/a.ts"],
    ["paths: [\n  'a/**',\n  'src/**'\n]", "src/a.ts"],
  ])("with %j load for %s alone", async (form, path) => {
    const { project, warnings } = openProject({ ".claude/rules/a.md": `---\n${form}\n---\nRule` });
    expect((await project.scopedRules(path, NONE))?.names).toEqual([".claude/rules/a.md"]);
    expect(await project.scopedRules("other/a.py", NONE)).toBeUndefined();
    expect([(await project.rules()).text, warnings]).toEqual(["", []]);
  });

  test.each([
    ['---\ndescription: x\npaths: ["a", "b"\n---\nRule', /^\.claude\/rules\/bad\.md:3: .*YAML/],
    ["---\npaths:\n  deep: map\n---\nRule", /^\.claude\/rules\/bad\.md:2: paths must be a list/],
    ["---\npaths: a\nRule", /^\.claude\/rules\/bad\.md:1: .*no closing/],
  ])("with the front matter of %j are reported once by line, and apply everywhere", async (text, warning) => {
    const { project, warnings } = openProject({ ".claude/rules/bad.md": text });
    await project.rules();
    expect((await project.rules()).text).toContain("Rule");
    expect(warnings).toEqual([expect.stringMatching(warning)]);
  });
});

const bodies = (rules?: { text: string }) => rules?.text.match(/^\w.*/gm) ?? [];

describe("other agents' rules", () => {
  const FILES = {
    ".cursor/rules/always.mdc": "---\ndescription:\nglobs: docs/**\nalwaysApply: true\n---\ncursor always",
    ".cursor/rules/ui/react.mdc": "---\ndescription: \nglobs: *.tsx,*.jsx\nalwaysApply: false\n---\ncursor scoped",
    ".cursor/rules/sql.mdc": "---\ndescription: Writing migrations\nglobs:\nalwaysApply: false\n---\ncosts $1",
    ".cursor/rules/manual.mdc": "---\ndescription:\nglobs: []\nalwaysApply: false\n---\ncursor manual",
    ".github/instructions/all.instructions.md": "---\napplyTo: '**'\nexcludeAgent: code-review\n---\ncopilot always",
    ".github/instructions/ts.instructions.md": '---\napplyTo: "**/*.ts, **/*.tsx"\n---\ncopilot scoped',
    ".github/instructions/audit.instructions.md": "---\napplyTo: '**'\nexcludeAgent: [coding-agent]\n---\nfor review",
    ".clinerules/01-style.txt": "cline always",
    ".clinerules/ui.md": "---\npaths:\n  - src/ui/**\n---\ncline scoped",
    ".clinerules/workflows/ship.md": "a workflow",
  };
  test.each(SAVED_AS)("apply always, by path or on request, saved %s", async (_, save) => {
    const saved = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, save(text)]));
    const { project, warnings } = openProject(saved);
    expect(bodies(await project.rules())).toEqual(["copilot always", "cursor always", "cline always"]);
    expect(bodies(await project.scopedRules("src/ui/a.tsx", NONE))).toEqual([
      "copilot scoped",
      "cursor scoped",
      "cline scoped",
    ]);
    expect((await project.skills()).map(({ name }) => name)).toEqual(["ship", "audit", "manual", "sql"]);
    expect((await project.skillCatalogue()).match(/^- .*/gm)).toEqual(["- sql: Writing migrations"]);
    expect(await project.skillBody("sql", "a b")).toContain("costs $1");
    expect(warnings).toEqual([]);
  });

  test("that repeat a text in the window are not sent again", async () => {
    const { project } = openProject({
      "AGENTS.md": "Use pnpm.\nAlways.",
      ".clinerules": "Use pnpm.  \r\nAlways.\r\n",
      ".claude/rules/a.md": "---\npaths: src/a/**\n---\nNo any.",
      ".cursor/rules/b.mdc": "---\nglobs: src/**\n---\nNo any.",
      "lib/AGENTS.md": "Use pnpm.\nAlways.",
    });
    expect(bodies(await project.rules())).toEqual(["Use pnpm.", "Always."]);
    expect(await project.scopedRules("lib/a.ts", NONE)).toBeUndefined();
    const first = await project.scopedRules("src/b.ts", NONE);
    expect(bodies(first)).toEqual(["No any."]);
    expect(await project.scopedRules("src/a/a.ts", new Set(first?.names))).toBeUndefined();
  });
});

describe("rules from outside the workspace", () => {
  const REPOSITORY = {
    "AGENTS.md": "above the repository",
    "repo/CLAUDE.md": "repository @docs/more.md",
    "repo/docs/more.md": "imported",
    "repo/.claude/rules/web.md": "---\npaths: apps/web/src/**\n---\nscoped from above",
    "repo/apps/AGENTS.md": "apps",
    "repo/apps/web/AGENTS.md": "web",
  };
  const personal = {
    ".claude/CLAUDE.md": "mine @~/notes/style.md @~/.env",
    "notes/style.md": "my style",
    ".env": "PRIVATE",
    ".claude/rules/go.md": "---\npaths: src/*.go\n---\nmy go",
  };

  test("come from the user, then from each folder down from the repository's root", async () => {
    const root = join(tempFolder({ ...REPOSITORY, "repo/.git": "gitdir: elsewhere" }), "repo/apps/web");
    const { project } = openProject({}, { root, personal });
    expect((await project.rules()).names).toEqual([
      "~/.claude/CLAUDE.md",
      "~/notes/style.md",
      "../../CLAUDE.md",
      "../../docs/more.md",
      "../AGENTS.md",
      "AGENTS.md",
    ]);
    expect(bodies(await project.scopedRules("src/a.go", NONE))).toEqual(["my go", "scoped from above"]);
  });

  test("do not come from parent folders without a repository, or from one that holds the home folder", async () => {
    const plain = openProject({}, { root: join(tempFolder(REPOSITORY), "repo/apps/web") });
    expect((await plain.project.rules()).names).toEqual(["AGENTS.md"]);
    const userHome = tempFolder({ ".git/HEAD": "", "private.md": "PRIVATE", "a/b/AGENTS.md": "@../../private.md" });
    const { project } = openProject({}, { root: join(userHome, "a/b"), userHome });
    expect((await project.rules()).names).toEqual(["AGENTS.md"]);
  });

  test("are left out by claudeMdExcludes of any settings file", async () => {
    const top = tempFolder({ ...REPOSITORY, "repo/.git/HEAD": "" });
    const root = join(top, "repo/apps/web");
    const excludes = (...claudeMdExcludes: string[]) => JSON.stringify({ claudeMdExcludes });
    mkdirSync(join(root, ".claude"));
    writeFileSync(join(root, ".claude/settings.local.json"), excludes(join(top, "repo/apps/AGENTS.md")));
    const own = { ".claude/settings.json": excludes("**/repo/CLAUDE.md", "**/.claude/rules/**") };
    const { project } = openProject({}, { root, personal: own });
    expect(bodies(await project.rules())).toEqual(["web"]);
    expect(await project.scopedRules("src/a.ts", NONE)).toBeUndefined();
  });
});
