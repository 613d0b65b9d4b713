import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseHooks } from "../../src/core/project/hook-config";
import { parseJsonConfig } from "../../src/core/project/json-config";
import { tempFolder } from "../support/folder";
import { hooksJson, KEY, openProject, SAVED_AS, signal } from "./open-project";

const SETTINGS = ".claude/settings.json";
const withHooks = (...hooks: Parameters<typeof hooksJson>) => openProject({ [SETTINGS]: hooksJson(...hooks) });

test("hooks run in the workspace, and get their event as JSON", async () => {
  const command = "cat >> events.jsonl";
  const { project, root } = withHooks(
    ...["PreCompact", "PostCompact", "SessionStart"].map((event) => ({ event, command })),
  );
  await project.hooks.preCompact("manual", "$(touch x) the API", signal);
  await project.hooks.preCompact("auto", undefined, signal);
  await project.hooks.postCompact("auto", "The summary", signal);
  await project.hooks.sessionStart("compact", signal);
  const common = { session_id: "chat-1", transcript_path: "/chats/1.jsonl", cwd: root };
  const lines = readFileSync(join(root, "events.jsonl"), "utf8").trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { ...common, hook_event_name: "PreCompact", trigger: "manual", custom_instructions: "$(touch x) the API" },
    { ...common, hook_event_name: "PreCompact", trigger: "auto", custom_instructions: null },
    { ...common, hook_event_name: "PostCompact", trigger: "auto", compact_summary: "The summary" },
    { ...common, hook_event_name: "SessionStart", source: "compact" },
  ]);
});

test.each([
  ["echo 'not now' >&2; exit 2", "not now"],
  [`echo '{"decision":"block","reason":"later"}'`, "later"],
  ["exit 2", "exit 2 gave no reason."],
  ["echo block", undefined],
  ["exit 1", undefined],
])("PreCompact hook %j blocks with %j, for its matcher alone", async (command, message) => {
  const { project } = withHooks({ event: "PreCompact", matcher: "manual", command });
  expect(await project.hooks.preCompact("manual", undefined, signal)).toBe(message);
  expect(await project.hooks.preCompact("auto", undefined, signal)).toBeUndefined();
});

test("SessionStart joins plain and JSON output, and runs a repeated command once", async () => {
  const event = "SessionStart";
  const { project, warnings } = withHooks(
    { event, matcher: "startup|compact", command: "echo plain" },
    { event, matcher: "*", command: "echo plain" },
    { event, command: `echo '{"hookSpecificOutput":{"additionalContext":"from JSON"}}'` },
    { event, matcher: "resume", command: "echo other" },
    { event, command: "echo unwanted; echo broken >&2; exit 2" },
  );
  expect(await project.hooks.sessionStart("compact", signal)).toBe("plain\n\nfrom JSON");
  expect(warnings).toEqual([expect.stringMatching(/exit code 2\. broken$/)]);
});

test("a hook with args gets each as one literal word", async () => {
  const hook = { command: "printf", args: ["%s|", 'a "b" $(echo c)', `$\{CLAUDE_PROJECT_DIR}/x`] };
  const { project, root } = openProject({
    [SETTINGS]: JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }),
  });
  expect(await project.hooks.sessionStart("startup", signal)).toBe(`a "b" $(echo c)|${root}/x|`);
});

test("a hook knows the project folder but not the key, and its output is capped", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", KEY);
  onTestFinished(() => void vi.unstubAllEnvs());
  const command = 'echo "$CLAUDE_PROJECT_DIR [$ANTHROPIC_API_KEY]"; seq 1 200000';
  const { project, root } = withHooks({ event: "SessionStart", command });
  const output = await project.hooks.sessionStart("startup", signal);
  expect(output.split("\n")[0]).toBe(`${root} []`);
  expect(output.length).toBeLessThan(20_000);
});

test("a hook that hangs times out without blocking, and Stop ends one at once", async () => {
  const { project, root, warnings } = withHooks(
    { event: "PreCompact", command: "sleep 600", timeout: 0.2 },
    { event: "SessionStart", command: "touch started; sleep 600" },
  );
  expect(await project.hooks.preCompact("auto", undefined, signal)).toBeUndefined();
  const stop = new AbortController();
  const running = project.hooks.sessionStart("startup", stop.signal);
  await expect.poll(() => existsSync(join(root, "started")), { timeout: 20_000 }).toBe(true);
  stop.abort(new Error("Stopped"));
  await expect(running).rejects.toThrow("Stopped");
  expect(warnings).toEqual(["The PreCompact hook sleep 600 was stopped after 0.2 s."]);
});

describe("approval", () => {
  const files = { [SETTINGS]: hooksJson({ event: "SessionStart", command: "echo ran" }) };

  test("is asked once, holds in later chats, and is asked again after a change or in another folder", async () => {
    const { project, root, home, asks } = openProject(files);
    await Promise.all([project.hooks.sessionStart("startup", signal), project.hooks.sessionStart("compact", signal)]);
    expect(asks).toEqual([{ kind: "programs", file: SETTINGS, commands: ["SessionStart (*): echo ran"] }]);

    const later = openProject({}, { root, home, answer: { accepted: false } });
    expect(await later.project.hooks.sessionStart("startup", signal)).toBe("ran");
    writeFileSync(join(root, SETTINGS), hooksJson({ event: "SessionStart", command: "echo changed" }));
    for (const source of ["compact", "compact"] as const)
      expect(await later.project.hooks.sessionStart(source, signal)).toBe("");
    expect(later.asks).toMatchObject([{ commands: ["SessionStart (*): echo changed"] }]);

    expect(await openProject(files, { home, answer: false }).project.hooks.sessionStart("startup", signal)).toBe("");
  });

  test("is not enough in a workspace that is no longer trusted", async () => {
    const { project, root, home } = openProject(files);
    await project.hooks.sessionStart("startup", signal);
    const restricted = openProject({}, { root, home, trusted: false });
    expect(await restricted.project.hooks.sessionStart("startup", signal)).toBe("");
    expect(restricted.warnings).toEqual([expect.stringContaining("not trusted")]);
  });

  test.each([
    ['sh "$CLAUDE_PROJECT_DIR"/tools/check.sh data.txt >> log.sh', "tools/check.sh"],
    ["cd tools && FAST=1 ./check.sh", "tools/check.sh"],
    ["bash -c 'sh tools/check.sh'", "tools/check.sh"],
    ["npm run check", "tools/check.sh"],
    ["sh .claude/hooks/main.sh", ".claude/hooks/lib/shared.sh"],
  ])("of `%s` ends when %s changes, but not when its data does", async (command, script) => {
    const { project, root, asks } = openProject({
      [SETTINGS]: hooksJson({ event: "Stop", command }),
      "package.json": '{"scripts": {"check": "sh tools/check.sh"}}',
      ...Object.fromEntries(["data.txt", "log.sh", ".claude/hooks/main.sh", script].map((name) => [name, ""])),
    });
    const asksAfter = async (...changed: string[]) => {
      for (const name of changed) writeFileSync(join(root, name), "echo changed");
      await project.hooks.offer(signal);
      return asks.length;
    };
    expect([await asksAfter(), await asksAfter("data.txt", "log.sh"), await asksAfter(script)]).toEqual([1, 1, 2]);
    expect(asks[1]).toMatchObject({ commands: [`Stop (*): ${command} (its script has changed)`] });
  });

  test("is asked for once the folder is trusted, in the same chat", async () => {
    const { project, host, asks } = openProject(files, { trusted: false });
    await project.hooks.offer(signal);
    expect([asks, await project.hooks.list()]).toMatchObject([[], [{ state: "waiting" }]]);
    host.trusted = () => true;
    await project.hooks.offer(signal);
    expect([asks.length, await project.hooks.list()]).toMatchObject([1, [{ state: "ready" }]]);
  });

  test("with nobody to ask, only the user's own hooks run", async () => {
    const home = tempFolder({ "hooks.json": hooksJson({ event: "SessionStart", command: "echo mine" }) });
    const { project, warnings } = openProject(files, { home, answer: false });
    expect(await project.hooks.sessionStart("startup", signal)).toBe("mine");
    expect(warnings).toEqual([expect.stringMatching(/settings\.json.*nobody to ask/)]);
  });
});

describe("around a tool call", () => {
  const turn = { mode: "edits", signal } as const;
  const bash = (command: string) => ({ id: "call-1", name: "run_command", input: { command } });
  const answer = (fields: object) => `echo '${JSON.stringify({ hookSpecificOutput: fields })}'`;

  test("a hook sees the call as Claude Code would show it, and only if the whole name matches", async () => {
    const command = "cat >> events.jsonl";
    const { project, root } = withHooks(
      { event: "PreToolUse", matcher: "Edit|mcp__db__.*", command },
      { event: "PreToolUse", matcher: "Bas", command },
      { event: "PostToolUse", matcher: "Bash", command },
    );
    const edits = ["a", "b"].map((text) => ({ old_text: text, new_text: `${text}2` }));
    for (const [name, input] of [
      ["edit_file", { path: "a.js", edits }],
      ["edit_file", { path: "~/b.js" }],
      ["mcp", { server: "db", tool: "query", input: { sql: "x" } }],
      ["run_command", { command: "ls" }],
    ] as const)
      await project.hooks.beforeTool({ id: "call-1", name, input }, turn);
    await project.hooks.afterTool(bash("ls"), "a.js", turn);
    const lines = readFileSync(join(root, "events.jsonl"), "utf8").trim().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { tool_name: "Edit", tool_input: { file_path: join(root, "a.js"), new_string: "a2\nb2" }, tool_use_id: "call-1" },
      { tool_input: { file_path: join(homedir(), "b.js") } },
      { tool_name: "mcp__db__query", tool_input: { sql: "x" }, permission_mode: "acceptEdits" },
      { hook_event_name: "PostToolUse", tool_input: { command: "ls" }, tool_response: { stdout: "a.js" } },
    ]);
  });

  test.each([
    [["echo no >&2; exit 2", answer({ permissionDecision: "allow" })], { block: "no" }],
    [[`${answer({ permissionDecision: "deny", permissionDecisionReason: "no" })}; exit 1`], { block: "no" }],
    [
      [answer({ permissionDecision: "allow" }), answer({ permissionDecision: "ask" })],
      { verdict: { decision: "ask" } },
    ],
    [
      [answer({ updatedInput: { command: "ls", run_in_background: true } })],
      { input: { command: "ls", background: true } },
    ],
    [[`echo '{"continue":false,"stopReason":"enough"}'`], { stop: "enough" }],
    [["echo plain", "exit 1", answer({ permissionDecision: "maybe" })], { block: undefined, context: undefined }],
  ])("hooks %j give %j", async (commands, expected) => {
    const { project } = withHooks(...commands.map((command) => ({ event: "PreToolUse", command })));
    expect(await project.hooks.beforeTool(bash("rm x"), turn)).toMatchObject(expected);
  });

  test("`if` narrows a hook, `onFailure` makes a failure block, and an `async` one is not waited for", async () => {
    const hooks = [
      { command: "exit 1", if: "Bash(git push *)", onFailure: "block" },
      { command: "sleep 600", async: true },
    ];
    const { project } = openProject({ [SETTINGS]: JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }) });
    expect((await project.hooks.beforeTool(bash("git status"), turn)).block).toBeUndefined();
    expect((await project.hooks.beforeTool(bash("ls && git push"), turn)).block).toContain("exit code 1");
  });
});

describe("the settings file", () => {
  test.each([
    [{ personal: true }, ""],
    [{ local: true }, ""],
    [{ personal: true, local: false }, "personal\n\nshared"],
    [{ local: true, untrusted: true }, "personal"],
  ])("that is strongest decides disableAllHooks for all: %j", async (set: Record<string, boolean>, output) => {
    const echo = (word: string) => JSON.parse(hooksJson({ event: "SessionStart", command: `echo ${word}` }));
    const personal = { [SETTINGS]: JSON.stringify({ ...echo("personal"), disableAllHooks: set.personal }) };
    const local = { ".claude/settings.local.json": JSON.stringify({ disableAllHooks: set.local }) };
    const { project } = openProject(
      { [SETTINGS]: JSON.stringify(echo("shared")), ...local },
      { personal, trusted: !set.untrusted },
    );
    expect(await project.hooks.sessionStart("startup", signal)).toBe(output);
  });

  test("gives a hook 600 s unless it says otherwise, and 30 s before a message", async () => {
    const text = hooksJson(...["Stop", "UserPromptSubmit"].map((event) => ({ event, command: "true" })));
    const config = await parseJsonConfig(text, () => {});
    expect(config && parseHooks(config).hooks.map(({ timeout }) => timeout)).toEqual([600, 30]);
  });

  test.each(SAVED_AS)("may have comments and trailing commas, saved %s", async (_, save) => {
    const text = '{\n// mine\n"model": "x",\n"hooks": {"sessionStart": [{"hooks": [{"command": "echo hi"},]}]},\n}';
    const { project, warnings } = openProject({ [SETTINGS]: save(text) });
    expect(await project.hooks.sessionStart("startup", signal)).toBe("hi");
    expect(warnings).toEqual([]);
  });

  test("with a syntax error is reported by line, and other files still count", async () => {
    const { project, warnings } = openProject({
      [SETTINGS]: '{\n"a": 1\n"hooks": {}\n}',
      ".claude/settings.local.json": hooksJson({ event: "SessionStart", command: "echo local" }),
    });
    expect(await project.hooks.sessionStart("startup", signal)).toBe("local");
    expect(warnings).toEqual([`${SETTINGS}:3: This is not valid JSON: comma expected.`]);
  });

  test("has each bad or unsupported entry reported by line, and the good one run", async () => {
    const lines = [
      '{"hooks": {"SessionStart": [',
      '{"matcher": "(", "hooks": [{"command": "echo a"}]},',
      '{"hooks": [{"type": "prompt", "prompt": "b"},',
      '{"type": "command"},',
      '{"type": "command", "command": "echo good"}]}],',
      '"Notification": [{"hooks": []}],',
      '"PreCompact": [{"matcher": "compact", "hooks": []}]}}',
    ];
    const { project, warnings } = openProject({ [SETTINGS]: lines.join("\n") });
    expect(await project.hooks.sessionStart("startup", signal)).toBe("good");
    expect(warnings).toEqual([
      `${SETTINGS}:2: The matcher ( is not a valid regular expression.`,
      `${SETTINGS}:4: hooks.SessionStart.1.hooks.1.command must be a JSON string.`,
      `${SETTINGS}:7: matcher must be one of: manual, auto.`,
    ]);
    expect((await project.hooks.list()).map(({ name, state, source }) => [name, state, source?.line])).toEqual([
      ["SessionStart (*): echo good", "ready", 5],
      ["SessionStart (*)", "unsupported", 3],
      ["Notification", "unsupported", 6],
    ]);
  });
});
