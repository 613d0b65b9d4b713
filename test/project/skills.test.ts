import { expect, test } from "vitest";
import { openProject, SAVED_AS, signal } from "./open-project";

const skill = (fields: string, body = "The body.") => `---\n${fields}\n---\n${body}\n`;

test.each([...SAVED_AS, ["under a title", (text: string) => `# Release\n\n${text}`]])(
  "only a skill's description loads at the start, saved %s",
  async (_, save) => {
    const text = skill("name: release\ndescription: Use when: shipping\nargument-hint: [version] [tag]");
    const { project, warnings } = openProject({ ".agents/skills/ship/skill.md": save(text) });
    expect(await project.skills()).toEqual([
      { name: "release", description: "Use when: shipping", hint: "[version] [tag]" },
    ]);
    expect(await project.skillCatalogue()).toMatch(/\n- release: Use when: shipping$/);
    expect(await project.skillBody("Release")).toBe(
      "Skill release. Its files are in .agents/skills/ship/.\n\nThe body.",
    );
    expect(warnings).toEqual([]);
  },
);

test("a skill without fields is named for its folder and described by its first line", async () => {
  const { project } = openProject({
    ".claude/skills/lint/SKILL.md": "# Lint the code\nRun it.",
    ".claude/skills/fold/SKILL.md": skill("name: Two Words\ndescription: >\n  one\n  two\nargument-hint: [file]"),
    ".agents/skills/lint/SKILL.md": "Shadowed",
  });
  expect(await project.skills()).toEqual([
    { name: "fold", description: "one two", hint: "[file]" },
    { name: "lint", description: "Lint the code" },
  ]);
});

test.each(["[optional: a note | none]", "[name] or --list", "<file> [--all]", "[a, b]..."])(
  "the hint %s is kept as written",
  async (hint) => {
    const { project } = openProject({ ".claude/commands/a.md": skill(`argument-hint: ${hint}`) });
    expect(await project.skills()).toMatchObject([{ hint }]);
  },
);

test("the skill tool gives a body that is kept, and says what exists after a wrong name", async () => {
  const { use } = openProject({ ".claude/skills/a/SKILL.md": skill("description: First") });
  expect(await use("skill", { name: "a" })).toMatchObject({
    text: expect.stringContaining("The body."),
    keep: true,
    facts: { skill: "a" },
  });
  await expect(use("skill", { name: "../b" })).rejects.toThrow(/no skill "..\/b".*- a: First/s);
});

test("a skill can be for the user alone, or for the model alone", async () => {
  const { project, use } = openProject({
    ".claude/skills/deploy/SKILL.md": skill("disable-model-invocation: True"),
    ".claude/skills/lore/SKILL.md": skill("user-invocable: false"),
  });
  expect((await project.skills()).map(({ name }) => name)).toEqual(["deploy"]);
  expect((await project.skillCatalogue()).match(/^- \w+/gm)).toEqual(["- lore"]);
  await expect(use("skill", { name: "deploy" })).rejects.toThrow("Only the user");
});

test.each([
  ["Fix $ARGUMENTS.", "$& $0", "Fix $& $0."],
  ["$1 from $ARGUMENTS[0], $to, costs $5", '"a b" c', "c from a b, c, costs $5"],
  ["$0 for $1.50, $1,000, $10 or $1k, not $1.", "a b", "a for $1.50, $1,000, $10 or $1k, not b."],
  ["\\$1 and \\$ARGUMENTS, \\$PATH, \\\\$0", "a", "$1 and $ARGUMENTS, \\$PATH, \\\\a"],
  ["Compare $1 with $2", "a b", "Compare b with $2\n\nARGUMENTS: a b"],
  ["Follow @docs/style.md.", "", "Follow @docs/style.md.\n\nFiles named with @ are not attached. Read them first."],
  ["Ask me@example.com or @ann about @types/node.", "", "Ask me@example.com or @ann about @types/node."],
  ["No placeholder.", "x", "No placeholder.\n\nARGUMENTS: x"],
  [`$\{CLAUDE_SESSION_ID} $\{HOME} $PATH`, "", `chat-1 $\{HOME} $PATH`],
])("the body %j with the arguments %j becomes %j", async (body, args, expected) => {
  const { project } = openProject({ ".claude/skills/a/SKILL.md": skill("arguments: [from, to]", body) });
  expect(await project.skillBody("a", args)).toBe(`Skill a. Its files are in .claude/skills/a/.\n\n${expected}`);
});

test("a malformed skill is reported by path and line, and the others load", async () => {
  const { project, warnings } = openProject({
    ".claude/skills/bad/SKILL.md": skill('name: bad\ndescription: "never closed'),
    ".claude/skills/good/SKILL.md": skill("description: Fine"),
  });
  expect((await project.skills()).map(({ name }) => name)).toEqual(["good"]);
  expect(warnings).toEqual([expect.stringMatching(/^\.claude\/skills\/bad\/SKILL\.md:3: /)]);
});

test("hundreds of skills are all listed, in a bounded catalogue", async () => {
  const text = skill(`description: ${"word ".repeat(400)}`);
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`.claude/skills/s${n}/SKILL.md`, text]));
  const catalogue = await openProject(files).project.skillCatalogue();
  expect(catalogue.match(/^- s\d+: word/gm)).toHaveLength(200);
  expect(catalogue.length).toBeLessThan(20_000);
});

test.each(SAVED_AS)("commands and prompts are slash commands, saved %s", async (_, save) => {
  const input = (name: string) => `$\{input:${name}}`;
  const { project, warnings } = openProject({
    ".claude/commands/review.md": save("# Review a pull request\nReview $ARGUMENTS."),
    ".claude/commands/git/commit.md": save(skill("allowed-tools: Bash(git add:*)\ndescription: Commit", "!`git diff`")),
    ".claude/commands/speckit.plan.md": save("Plan."),
    ".github/prompts/form.prompt.md": save(skill("agent: 'agent'", `${input("name:a hint")} ${input("size")} for $1`)),
    ".github/prompts/README.md": "Not a prompt",
  });
  const body = async (name: string, args = "") => (await project.command(name, args, signal))?.body;
  expect((await project.skills()).map(({ name }) => name)).toEqual(["git:commit", "review", "speckit.plan", "form"]);
  expect(await body("Review", "12")).toMatch(/^Command review, from \.claude\/commands\/review\.md\..*Review 12\.$/s);
  expect(await body("commit")).toContain("were not run");
  expect(await body("form", 'name="Sign up"')).toContain(`Sign up ${input("size")} for $1\n\nSome variables were not`);
  expect((await project.skillCatalogue()).match(/^- .*/gm)).toEqual(["- git:commit: Commit"]);
  expect(warnings).toEqual([]);
});

test("a skill wins over a command, and a personal one over the project's", async () => {
  const { project } = openProject(
    { ".claude/skills/a/SKILL.md": "project skill", ".claude/commands/b.md": "x", ".claude/skills/c/SKILL.md": "x" },
    {
      personal: {
        ".claude/commands/a.md": "x",
        ".claude/commands/b.md": "my command",
        ".claude/skills/c/SKILL.md": "my skill",
      },
    },
  );
  expect((await project.skills()).map(({ description }) => description)).toEqual([
    "my skill",
    "project skill",
    "my command",
  ]);
  expect(await project.skillBody("c")).toContain("Its files are in ~/.claude/skills/c/.");
});
