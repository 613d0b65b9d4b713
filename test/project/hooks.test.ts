import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/folder";
import { hooksJson, KEY, openProject, SAVED_AS, signal } from "./open-project";

const SETTINGS = ".claude/settings.json";
const withHooks = (...hooks: Parameters<typeof hooksJson>) => openProject({ [SETTINGS]: hooksJson(...hooks) });

test("hooks run in the workspace, and get their event as JSON", async () => {
  const command = "cat >> events.jsonl";
  const { project, root } = withHooks(
    ...["PreCompact", "PostCompact", "SessionStart"].map((event) => ({ event, command })),
  );
  await project.preCompact("manual", "$(touch x) the API", signal);
  await project.preCompact("auto", undefined, signal);
  await project.postCompact("auto", "The summary", signal);
  await project.sessionStart("compact", signal);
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
  expect(await project.preCompact("manual", undefined, signal)).toBe(message);
  expect(await project.preCompact("auto", undefined, signal)).toBeUndefined();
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
  expect(await project.sessionStart("compact", signal)).toBe("plain\n\nfrom JSON");
  expect(warnings).toEqual([expect.stringMatching(/exit code 2\. broken$/)]);
});

test("a hook with args gets each as one literal word", async () => {
  const hook = { command: "printf", args: ["%s|", 'a "b" $(echo c)', `$\{CLAUDE_PROJECT_DIR}/x`] };
  const { project, root } = openProject({
    [SETTINGS]: JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }),
  });
  expect(await project.sessionStart("startup", signal)).toBe(`a "b" $(echo c)|${root}/x|`);
});

test("a hook knows the project folder but not the key, and its output is capped", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", KEY);
  onTestFinished(() => void vi.unstubAllEnvs());
  const command = 'echo "$CLAUDE_PROJECT_DIR [$ANTHROPIC_API_KEY]"; seq 1 200000';
  const { project, root } = withHooks({ event: "SessionStart", command });
  const output = await project.sessionStart("startup", signal);
  expect(output.split("\n")[0]).toBe(`${root} []`);
  expect(output.length).toBeLessThan(20_000);
});

test("a hook that hangs times out without blocking, and Stop ends one at once", async () => {
  const { project, root, warnings } = withHooks(
    { event: "PreCompact", command: "sleep 600", timeout: 0.2 },
    { event: "SessionStart", command: "touch started; sleep 600" },
  );
  expect(await project.preCompact("auto", undefined, signal)).toBeUndefined();
  const stop = new AbortController();
  const running = project.sessionStart("startup", stop.signal);
  await expect.poll(() => existsSync(join(root, "started")), { timeout: 20_000 }).toBe(true);
  stop.abort(new Error("Stopped"));
  await expect(running).rejects.toThrow("Stopped");
  expect(warnings).toEqual(["The PreCompact hook sleep 600 was stopped after 0.2 s."]);
});

describe("approval", () => {
  const files = { [SETTINGS]: hooksJson({ event: "SessionStart", command: "echo ran" }) };

  test("is asked once, holds in later chats, and is asked again after a change or in another folder", async () => {
    const { project, root, home, asks } = openProject(files);
    await Promise.all([project.sessionStart("startup", signal), project.sessionStart("compact", signal)]);
    expect(asks).toEqual([{ kind: "programs", file: SETTINGS, commands: ["SessionStart (*): echo ran"] }]);

    const later = openProject({}, { root, home, answer: { accepted: false } });
    expect(await later.project.sessionStart("startup", signal)).toBe("ran");
    writeFileSync(join(root, SETTINGS), hooksJson({ event: "SessionStart", command: "echo changed" }));
    for (const source of ["compact", "compact"] as const)
      expect(await later.project.sessionStart(source, signal)).toBe("");
    expect(later.asks).toMatchObject([{ commands: ["SessionStart (*): echo changed"] }]);

    expect(await openProject(files, { home, answer: false }).project.sessionStart("startup", signal)).toBe("");
  });

  test("is not enough in a workspace that is no longer trusted", async () => {
    const { project, root, home } = openProject(files);
    await project.sessionStart("startup", signal);
    const restricted = openProject({}, { root, home, trusted: false });
    expect(await restricted.project.sessionStart("startup", signal)).toBe("");
    expect(restricted.warnings).toEqual([expect.stringContaining("not trusted")]);
  });

  test("with nobody to ask, only the user's own hooks run", async () => {
    const home = tempFolder({ "hooks.json": hooksJson({ event: "SessionStart", command: "echo mine" }) });
    const { project, warnings } = openProject(files, { home, answer: false });
    expect(await project.sessionStart("startup", signal)).toBe("mine");
    expect(warnings).toEqual([expect.stringMatching(/settings\.json.*nobody to ask/)]);
  });
});

describe("the settings file", () => {
  test.each(SAVED_AS)("may have comments and trailing commas, saved %s", async (_, save) => {
    const text = '{\n// mine\n"model": "x",\n"hooks": {"sessionStart": [{"hooks": [{"command": "echo hi"},]}]},\n}';
    const { project, warnings } = openProject({ [SETTINGS]: save(text) });
    expect(await project.sessionStart("startup", signal)).toBe("hi");
    expect(warnings).toEqual([]);
  });

  test("with a syntax error is reported by line, and other files still count", async () => {
    const { project, warnings } = openProject({
      [SETTINGS]: '{\n"a": 1\n"hooks": {}\n}',
      ".claude/settings.local.json": hooksJson({ event: "SessionStart", command: "echo local" }),
    });
    expect(await project.sessionStart("startup", signal)).toBe("local");
    expect(warnings).toEqual([`${SETTINGS}:3: This is not valid JSON: comma expected.`]);
  });

  test("has each bad or unsupported entry reported by line, and the good one run", async () => {
    const lines = [
      '{"hooks": {"SessionStart": [',
      '{"matcher": "(", "hooks": [{"command": "echo a"}]},',
      '{"hooks": [{"type": "prompt", "prompt": "b"},',
      '{"type": "command"},',
      '{"type": "command", "command": "echo good"}]}],',
      '"PreToolUse": [{"hooks": []}],',
      '"PreCompact": [{"matcher": "compact", "hooks": []}]}}',
    ];
    const { project, warnings } = openProject({ [SETTINGS]: lines.join("\n") });
    expect(await project.sessionStart("startup", signal)).toBe("good");
    expect(warnings).toEqual([
      `${SETTINGS}:2: The matcher ( is not a valid regular expression.`,
      `${SETTINGS}:3: hooks.SessionStart.1.hooks.0.type must be one of: command.`,
      `${SETTINGS}:4: hooks.SessionStart.1.hooks.1.command must be a JSON string.`,
      `${SETTINGS}:6: PreToolUse hooks do not run. Carryover runs PreCompact, PostCompact, SessionStart.`,
      `${SETTINGS}:7: matcher must be one of: manual, auto.`,
    ]);
  });
});
