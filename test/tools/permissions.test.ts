import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PERMISSION_MODES } from "../../src/core/base/settings";
import { parseGuard } from "../../src/core/permissions/guards";
import { judge } from "../../src/core/permissions/judge";
import { sandboxRules } from "../../src/core/permissions/sandbox-rules";
import type { Access } from "../../src/core/tools/tool";
import { tempFolder } from "../support/folder";
import { POSIX, toolsIn, UnsavedBuffers } from "./harness";

function judgeIn(...setup: Parameters<typeof toolsIn>) {
  const tools = toolsIn(setup[0], { shell: "bash", ...setup[1] });
  const { workspace } = tools;
  const decide = (access: Access, policy: Partial<Parameters<typeof judge>[1]> = {}) =>
    judge(access, { mode: "ask", allow: [], trusted: true, workspace, home: join(tools.root, "data"), ...policy });
  const verdict = async (...request: Parameters<typeof decide>) => (await decide(...request)).verdict;
  const edit = (path: string): Access => ({ kind: "edit", path: workspace.resolve(path), after: "" });
  return { ...tools, decide, verdict, edit };
}

const command = (line: string): Access => ({ kind: "command", command: line });
const MCP: Access = { kind: "external", server: "db", tool: "query", input: "{}" };

test("each mode allows what it says, and an untrusted workspace only reads", async () => {
  const { verdict, edit, root } = judgeIn();
  const read = (path: string): Access => ({ kind: "read", path });
  const table: [Access, string][] = [
    [{ kind: "none" }, "allow allow allow allow allow"],
    [read(join(root, "a")), "allow allow allow allow allow"],
    [read(`${root}-sibling`), "ask ask ask ask ask"],
    [read(join(root, ".env")), "refuse refuse refuse refuse refuse"],
    [edit("a"), "refuse ask allow allow refuse"],
    [edit("../a"), "refuse ask ask ask refuse"],
    [command("make"), "refuse ask ask allow refuse"],
    [command("ls"), "refuse allow allow allow refuse"],
    [MCP, "refuse ask ask allow refuse"],
  ];
  const policies = [...PERMISSION_MODES.map((mode) => ({ mode })), { mode: "auto" as const, trusted: false }];
  for (const [access, expected] of table) {
    const verdicts = await Promise.all(policies.map((policy) => verdict(access, { ...policy, allow: ["ls"] })));
    expect(verdicts.join(" "), JSON.stringify(access)).toBe(expected);
  }
});

test.each([
  "ls && touch x",
  "ls $(touch x)",
  "ls > x",
  "ls; touch x",
  "ls\ntouch x",
  "ls & touch x",
  "ls | tee x",
  "ls `touch x`",
  'ls "a$(touch x)"',
  "ls {a,$(touch x)}",
  "ls [$(touch x)]",
  "ls <(touch x)",
  "ls $((a))",
  "ls $[a]",
  `ls \${a:-$(touch x)}`,
  `ls \${a@P}`,
  "ls >& x",
  "ls 2>> x",
  "ls &>/dev/null touch x",
  "ls <<E\n$(touch x)\nE",
  "(ls) > x",
  "ls() { touch x; }; ls",
  "PATH=. ls",
  "PATH=.; ls",
  "ls *(e:'touch x':)",
  "$X ls",
  "l?",
  "./ls",
  "lsof",
  "ls 'open",
  "ls $(ls",
  "ls )",
  "ls \r touch x",
  "",
])("with only ls allowed, %j asks", async (line) => {
  expect(await judgeIn().verdict(command(line), { allow: ["ls"] })).toBe("ask");
});

test("a command nested too deeply to parse asks", async () => {
  const line = `${"ls $(".repeat(3000)}touch x${")".repeat(3000)}`;
  expect(await judgeIn().verdict(command(line), { allow: ["ls"] })).toBe("ask");
});

test.each([
  "ls",
  " ls -la 'a b; touch x' *.ts $HOME",
  "ls 2>&1 | ls >/dev/null && (ls $(ls))",
  "npm test -- --run",
  "CI=1 make",
  "rm -rf dist",
  "git log -1",
  "make > log",
])("%j is covered by a rule", async (line) => {
  const allow = ["ls", "npm test", "CI=1 make", "rm -rf dist $", "git log *", "make > log"];
  expect(await judgeIn().verdict(command(line), { allow })).toBe("allow");
});

test.each([
  ["npm run build -- --watch | tail -5", ["npm run build", "tail"]],
  ["git status && git push origin main", ["git status", "git push origin main $"]],
  [`node -e "console.log('a b')"`, [String.raw`node -e 'console.log('\''a b'\'')' $`]],
])("always allowing %j saves rules that cover it", async (line, rules) => {
  const { decide, verdict } = judgeIn();
  expect(await decide(command(line))).toEqual({ verdict: "ask", ask: { kind: "command", command: line, rules } });
  expect(await verdict(command(line), { allow: rules })).toBe("allow");
});

test("rules reach no further than they say, and none is offered where none would work", async () => {
  const { decide, verdict } = judgeIn();
  const allow = ["rm -rf dist $", "npm test", "", "*", "make > log"];
  for (const line of ["rm -rf dist src", "rm -rf dist $X", "npm publish", "npm $X", "make"])
    expect(await verdict(command(line), { allow }), line).toBe("ask");
  for (const line of ["rm $X", "rm *.log", "ls > x"])
    expect(await decide(command(line))).toEqual({ verdict: "ask", ask: command(line) });
});

test.each(["pwsh.exe", "C:\\Windows\\System32\\cmd.exe", "/usr/bin/fish"])(
  "in %s only plain words match",
  async (shell) => {
    const { verdict } = judgeIn({}, { shell });
    expect(await verdict(command("ls -l src"), { allow: ["ls"] })).toBe("allow");
    for (const line of ["ls (touch x)", "ls 'a & touch x'", "ls a\\; touch x", "ls %X%"])
      expect(await verdict(command(line), { allow: ["ls"] }), line).toBe("ask");
  },
);

test("rules cover MCP tools, singly or by server", async () => {
  const { decide, verdict } = judgeIn();
  expect(await decide(MCP, { allow: ["mcp:db/drop", "query"] })).toMatchObject({ ask: { rules: ["mcp:db/query"] } });
  for (const rule of ["mcp:db/query", "mcp:db/*"]) expect(await verdict(MCP, { allow: [rule] })).toBe("allow");
});

test("files that grant permissions or launch programs ask in every mode", async () => {
  const { verdict, edit } = judgeIn();
  const guarded = `.vscode/settings.json .VSCode/Tasks.JSON pkg/.vscode/launch.json .vscode/mcp.json a.code-workspace
    .mcp.json .claude/settings.local.json .git/hooks/pre-commit .git/config .husky/pre-push .mcp.json. data/hooks.json`;
  for (const path of guarded.split(/\s+/))
    for (const mode of ["edits", "auto"] as const) expect(await verdict(edit(path), { mode }), path).toBe("ask");
  for (const path of ["src/settings.json", ".gitignore", ".github/CODEOWNERS", ".vscode/extensions.json"])
    expect(await verdict(edit(path), { mode: "edits" }), path).toBe("allow");
});

test.runIf(POSIX)("symlinks are judged by where they lead", async () => {
  const { verdict, edit, root } = judgeIn({ "config/settings.json": "" });
  const outside = tempFolder();
  symlinkSync(outside, join(root, "out"));
  symlinkSync(join(outside, "new"), join(root, "dangling"));
  symlinkSync("config", join(root, ".vscode"));
  for (const path of ["out/new/file", "dangling", ".vscode/settings.json", "config/tasks.json"])
    expect(await verdict(edit(path), { mode: "auto" }), path).toBe("ask");
});

test("a failing edit tells nothing about a file outside the workspace until that is approved", async () => {
  const { prepare, verdict } = judgeIn();
  const path = join(tempFolder({ a: "token = 123" }), "a");
  const { access, run } = await prepare("edit_file", { path, old_text: "token\nx", new_text: "y" });
  expect(await verdict(access, { mode: "auto" })).toBe("ask");
  await expect(run()).rejects.toThrow("token = 123");
});

test("a command asks while an edit is only in an unsaved buffer", async () => {
  const editor = new UnsavedBuffers();
  const { call, decide, root } = judgeIn({ "a.ts": "old" }, { editor });
  editor.buffers.set(join(root, "a.ts"), "old, typed");
  await call("edit_file", { path: "a.ts", old_text: "old", new_text: "new" });
  expect(await decide(command("ls"), { mode: "auto", allow: ["ls"] })).toMatchObject({
    ask: { reason: expect.stringContaining("Save a.ts") },
  });
});

test("a rule for git diff does not let it write a file", async () => {
  const { decide, verdict } = judgeIn();
  const allow = ["git diff", "git add", "echo"];
  expect(await decide(command("git diff --output=../x"), { allow })).toMatchObject({
    ask: { rules: ["git diff --output=../x $"] },
  });
  for (const line of ["git diff --output=$HOME/x", "git diff --output ../x", "git diff $(echo --output=../x)"])
    expect(await verdict(command(line), { allow }), line).toBe("ask");
  for (const line of ["git diff HEAD -- *.ts", "git add *.ts"])
    expect(await verdict(command(line), { allow }), line).toBe("allow");
});

/** Whether one deny rule stops each call, in `auto`. */
function denier(rule: string, ...setup: Parameters<typeof toolsIn>) {
  const tools = judgeIn(...setup);
  const guards = [
    parseGuard({ effect: "deny", rule, file: "settings.json", root: tools.root, base: tools.root }) ?? [],
  ];
  const denies = async (access: Access) =>
    (await tools.verdict(access, { mode: "auto", guards: guards.flat() })) === "refuse";
  return { ...tools, denies, guards: guards.flat() };
}

test.each([
  [
    "Bash(git push:*)",
    ["git push", "ls && git  'push' -f", "echo $(git push)", "for a in b; do git push; done >log"],
    ["git pushd", "echo git push"],
  ],
  [
    "Bash(git push *)",
    ["A=1 sudo -u x /usr/bin/git push", "sh -c 'git push'", "git -C app push", "git push; )"],
    ["git commit -m 'git push'"],
  ],
  ["Bash(npm * --force)", ["npm i a --force"], ["npm i a"]],
  ["Bash(make)", ["make"], ["make test"]],
  ["Bash", ["ls"], []],
  ["Read(./vault/**)", ["cat vault/a", "wc <vault/a", "grep -r x vault", "app --config=vault/a"], ["cat vaults", "ls"]],
  [
    "Edit(lock.json)",
    ["echo >> lock.json", "sed -i s/a/b/ app/lock.json", "rm lock.json"],
    ["cp lock.json x", "sed p lock.json"],
  ],
  ["Edit", ["ls > x"], ["ls 2>&1 >/dev/null"]],
])("the rule %s denies the commands that it names", async (rule, denied, allowed) => {
  const { denies } = denier(rule);
  for (const line of [...denied, ...allowed]) expect(await denies(command(line)), line).toBe(denied.includes(line));
});

test.each([
  ["Edit(/src/**/*.ts)", ["src/a.ts", "SRC/deep/a.TS"], ["app/src/a.ts", "src/a.js"], "/src/**/*.ts"],
  ["Write(*.sql)", ["a.sql", "db/a.sql"], ["a.sqlite", "../a.sql"], "/**/*.sql"],
  ["Edit(./gen/)", ["gen/a", "app/gen/a"], ["gen.ts"], "/**/gen/"],
  ["Edit(db/schema)", ["db/schema", "db/schema/a"], ["db/schema2"], "/db/schema"],
  ["Edit(//**/*.lock)", ["a.lock", "../a.lock"], ["lock"], "**/*.lock"],
])("the rule %s denies the paths that it names, to the sandbox too", async (rule, denied, allowed, pattern) => {
  const { denies, edit, guards, workspace } = denier(rule);
  for (const path of [...denied, ...allowed]) expect(await denies(edit(path)), path).toBe(denied.includes(path));
  expect(sandboxRules(guards, workspace, tempFolder()).unwritable).toEqual([pattern]);
});

test("rules deny MCP tools and hosts, and a hook's approval lifts no rule or guard", async () => {
  for (const rule of ["mcp__db", "mcp__db__*", "mcp__db__query", "mcp__d", "mcp__db__drop"])
    expect(await denier(rule).denies(MCP), rule).toBe(!/^mcp__(d|db__drop)$/.test(rule));
  const { denies, verdict, edit, guards } = denier("WebFetch(domain:*.example.com)");
  const fetch: Access = { kind: "fetch", url: "https://a.example.com:8443/", host: "a.example.com:8443" };
  expect([await denies(fetch), await denies({ ...fetch, host: "example.org" })]).toEqual([true, false]);
  const calls: Access[] = [
    command("make"),
    fetch,
    edit(".git/config"),
    { kind: "command", command: "ls", outsideSandbox: true },
  ];
  const verdicts = await Promise.all(calls.map((access) => verdict(access, { guards, hook: { decision: "allow" } })));
  expect(verdicts).toEqual(["allow", "refuse", "ask", "ask"]);
  expect(await verdict({ kind: "none" }, { mode: "auto", hook: { decision: "ask" } })).toBe("ask");
});
