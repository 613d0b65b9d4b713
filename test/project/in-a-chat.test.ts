import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { chatFolder } from "../../src/core/journal/folders";
import { personalFolders } from "../../src/core/project/personal-folders";
import { setupText } from "../../src/core/project/setup-sections";
import type { Answer, Ask } from "../../src/core/tools/ask";
import { startChat, TestChat } from "../support/chat";
import { call, type FakeRequest, say } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { hooksJson, openProject, signal } from "./open-project";
import { EVERYTHING, mcpJson, serveEverything } from "./reference-server";
import { oneTool, serveResults } from "./small-server";

const accept = async () => ({ accepted: true });
const toolsOf = (request?: FakeRequest) => request?.body.tools?.map(({ name }) => name) ?? [];
const smallServer = async () => ({ url: await serveResults(oneTool({ content: [{ type: "text", text: "went" }] })) });

describe("a slash command", () => {
  test("is sent with its text, whatever characters its name has", async () => {
    const files = { ".claude/commands/speckit.plan.md": "Plan $ARGUMENTS.", ".claude/commands/確認.md": "Check $0." };
    const chat = await startChat({ files });
    expect((await chat.nextRequest("/speckit.plan the API")).text).toContain("Plan the API.");
    expect((await chat.nextRequest("/確認 12")).text).toContain("Check 12.");
  });

  test("that is not loaded gets a hint and is not sent, but a path is", async () => {
    const chat = await startChat({ files: { ".claude/commands/review-pr.md": "Review." } });
    await expect(chat.turn("/review 12")).rejects.toThrow("no command /review. Did you mean /review-pr?");
    await expect(chat.turn("/deploy now")).rejects.toThrow("/setup lists yours");
    expect(chat.api.requests).toEqual([]);
    expect((await chat.nextRequest("/usr/bin/env is odd")).text).toContain("/usr/bin/env is odd");
    if (existsSync("/tmp")) expect((await chat.nextRequest("/tmp is full")).text).toContain("/tmp is full");
  });

  test("can be a server's prompt, and a mention its resource", async () => {
    const { url } = await serveEverything("http");
    const chat = await startChat({ files: { ".mcp.json": mcpJson({ demo: { url } }) }, host: { ask: accept } });
    expect((await chat.nextRequest("/mcp__demo__args-prompt Oslo")).text).toContain("weather in Oslo");
    const [mention] = chat.chat.setup.findResources("architecture");
    expect((await chat.nextRequest(`See @${mention}.`)).text).toContain("# Everything Server – Architecture");
    await chat.turn("Look.", call("mcp", { server: "demo", tool: "get-tiny-image", input: {} }));
    expect(JSON.stringify(chat.requests("step").at(-1)?.body.messages.at(-1))).toContain('"media_type":"image/png"');
    expect(chat.api.refusals()).toEqual([]);
  });
});

test("the skill and mcp tools are offered only once there is something for them", async () => {
  const chat = await startChat({ files: { ".claude/commands/mine.md": "For the user." }, host: { ask: accept } });
  expect(toolsOf(await chat.nextRequest()).filter((name) => /skill|mcp/.test(name))).toEqual([]);
  writeFileSync(chat.path(".mcp.json"), mcpJson({ demo: await smallServer() }));
  writeFileSync(chat.path(".claude/commands/ours.md"), "---\ndescription: For both\n---\nGo.");
  const request = await chat.nextRequest();
  expect(toolsOf(request).filter((name) => /skill|mcp/.test(name))).toEqual(["skill", "mcp"]);
  expect(request.text).toContain("Server demo: go");
  expect((await chat.nextRequest()).text.match(/- ours: For both/g)).toHaveLength(1);
  expect(chat.api.refusals()).toEqual([]);
});

describe("a named subagent", () => {
  const agent = (fields: string) => `---\nname: reviewer\n${fields}\n---\nReport every mistake.`;
  const run = async (fields: string, files: Record<string, string> = {}, ...steps: ReturnType<typeof call>[]) => {
    const chat = await startChat({ files: { ".claude/agents/a.md": agent(fields), ...files }, host: { ask: accept } });
    await chat.turn("Go.", call("agent", { name: "reviewer", task: "Look." }), ...steps, say("Report."));
    expect(chat.api.refusals()).toEqual([]);
    const [own, ...rest] = chat.requests("step");
    return { chat, own, inside: rest.slice(0, -1) };
  };

  test("is listed, and starts with its instructions and skills", async () => {
    const description = 'description: Use it. Examples:\n\n<example>\nContext: a change\nuser: "Review"\n</example>';
    const { own, inside } = await run(`${description}\nskills: style\ntools: Read`, {
      ".claude/skills/style/SKILL.md": "# Style\nUse tabs.",
    });
    expect(JSON.stringify(own?.body.tools)).toContain("- reviewer: Use it. Examples: <example> Context: a change");
    expect(JSON.stringify(own?.body)).not.toContain("every mistake");
    expect(JSON.stringify(inside[0]?.body.system)).toMatch(/Report every mistake.*Use tabs/);
    expect(inside[0]?.text).not.toContain("skill tool");
  });

  test.each([
    ["tools: Read, Grep, Glob", ["read_file", "search", "list_files"]],
    ["tools:\n  - Read\n  - Bash(git * main)\n  - Agent(a, b)\n  - AskUserQuestion\n  - ask_user", ["read_file"]],
    ["tools: []", []],
    ["tools: Bash, Edit\ndisallowedTools: Edit", ["run_command", "job"]],
    ["tools: Read, Bash, Write\ndisallowedTools: [Bash(rm *)]", ["read_file", "write_file"]],
    ["tools: Read, Bash, Write\npermissionMode: plan", ["read_file"]],
  ])("with %j has only %j, besides its memory", async (fields, tools) => {
    const { inside } = await run(`description: Reviews\n${fields}`);
    expect(toolsOf(inside[0]).toSorted()).toEqual([...tools, "notes", "recall"].toSorted());
  });

  test("runs only the commands that its list names", async () => {
    const lines = ["echo one two", "pwd", "pwd -P", "echo one && mkdir made", "echo one > made", "echo other"];
    const { chat, inside } = await run(
      "description: Reviews\ntools: Bash(echo one:*), Bash(pwd)",
      {},
      ...lines.map((command) => call("run_command", { command })),
    );
    const ran = inside.slice(1).map(({ results }) => !results[0]?.includes("Only these may be run"));
    expect(ran).toEqual([true, true, false, false, false, false]);
    expect(inside[1]?.results[0]).toContain("one two");
    expect(existsSync(chat.path("made"))).toBe(false);
  });

  test("cannot use a tool or a server that its list leaves out", async () => {
    const server = await smallServer();
    const { chat, inside } = await run(
      "description: Reviews\ntools: Read, mcp__open__go",
      { ".mcp.json": mcpJson({ open: server, closed: server }) },
      call("write_file", { path: "a.txt", content: "x" }),
      call("mcp", { server: "closed", tool: "go", input: {} }),
      call("mcp", { server: "open", tool: "go", input: {} }),
    );
    expect(existsSync(chat.path("a.txt"))).toBe(false);
    expect(inside.slice(2).map(({ results }) => results[0])).toEqual([
      expect.stringContaining("may not call closed/go"),
      "went",
    ]);
  });

  test("may be a personal one, unless the project has one of that name", async () => {
    const own = (name: string) => `---\ndescription: Mine\n---\nPersonal ${name}.`;
    const personal = { ".claude/agents/reviewer.md": own("reviewer"), ".claude/agents/tester.md": own("tester") };
    const { project } = openProject({ ".claude/agents/a.md": agent("description: Reviews") }, { personal });
    expect((await project.agents.named("tester"))?.instructions).toBe("Personal tester.");
    expect((await project.agents.named("reviewer"))?.instructions).toBe("Report every mistake.");
  });

  test("that does not exist is not started", async () => {
    const chat = await startChat({ files: { ".claude/agents/a.md": agent("description: Reviews") } });
    await chat.turn("Go.", call("agent", { name: "other", task: "Look." }));
    expect(chat.requests("step")[1]?.results[0]).toMatch(/no subagent "other".*- reviewer: Reviews/s);
  });
});

test("a folder that is trusted in the middle of a chat has its hooks and servers offered", async () => {
  let trusted = false;
  const asks: Ask[] = [];
  const files = {
    ".mcp.json": mcpJson({ demo: await smallServer() }),
    ".claude/settings.json": hooksJson({ event: "PostCompact", command: "echo done" }),
  };
  const ask = async (question: Ask) => ({ accepted: asks.push(question) > 0 });
  const chat = await startChat({ files, host: { trusted: () => trusted, ask } });
  expect((await chat.nextRequest()).text).not.toContain("Server demo");
  trusted = true;
  expect((await chat.nextRequest()).text).toContain("Server demo: go");
  expect(asks).toMatchObject([{ file: ".claude/settings.json" }, { file: ".mcp.json" }]);
  await chat.reload();
  expect((await chat.nextRequest()).text.match(/Server demo/g)).toHaveLength(1);
});

test("a server that one chat disables ends in another, whose user and model are told", async () => {
  const serve = `fs.appendFileSync("pids", process.pid + " "); import(url.pathToFileURL(${JSON.stringify(EVERYTHING.args[0])}))`;
  const files = { ".mcp.json": mcpJson({ demo: { command: process.execPath, args: ["-e", serve] } }) };
  const first = await startChat({ files, host: { ask: accept } });
  const second = new TestChat(Chat.create(first.host), first.api, first.host, first.settings, first.clock);
  onTestFinished(() => second.chat.close());
  for (const chat of [first, second]) await chat.turn("Go.", call("mcp", { server: "demo" }));
  await first.turn("/mcp disable demo");
  await second.until(() => second.notices().some((text) => text.includes("demo was disabled")));
  const pids = first.read("pids").trim().split(" ").map(Number);
  expect(pids).toHaveLength(2);
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  for (const chat of [first, second]) expect((await chat.nextRequest()).text).toContain("No MCP server is enabled");
});

describe("the set-up", () => {
  const FILES = {
    "AGENTS.md": "Use pnpm.",
    "CLAUDE.md": "Use pnpm.",
    ".cursorrules": Buffer.from("café", "latin1"),
    ".cursorignore": "secrets/",
    ".cursor/rules/ui.mdc": "---\nglobs: *.tsx\n---\nHooks only.",
    ".claude/commands/review.md": "---\ndescription: Review\nmodel: opus\n---\nReview.",
    ".claude/commands/compact.md": "Mine.",
    ".claude/agents/bad.md": "No front matter.",
    ".claude/settings.json": '{ "env": { "TOKEN": "hush-hush", "ANTHROPIC_BASE_URL": "x" },\n"model": "opus" }',
  };

  test("is reported before the first message, without a question, a notice or a stored chat", async () => {
    const personal = personalFolders(tempFolder({ ".claude/CLAUDE.md": "Be brief." }), "");
    const files = { ...FILES, ".mcp.json": mcpJson({ demo: await smallServer() }) };
    const asks: Ask[] = [];
    const ask = async (question: Ask) => ({ accepted: asks.push(question) > 0 });
    const { chat, host } = await startChat({ files, host: { personal, ask } });
    expect(setupText(await chat.setup.report())).toMatchInlineSnapshot(`
      "Your set-up adds about 47 tokens to every window.

      Waiting for you
        demo (.mcp.json:3)
          not approved
        env.TOKEN (.claude/settings.json:1)
          Needs your approval
        To decide: /setup approve

      Problems
        .cursorrules
          .cursorrules is not UTF-8 text, but binary, UTF-16 or in an older encoding. It was left out.
        .claude/agents/bad.md:1
          A subagent needs a description in its front matter.

      Rules
        ~/.claude/CLAUDE.md (23 tokens)
        AGENTS.md (18 tokens)
        CLAUDE.md
          The same text as AGENTS.md, which is sent once.
        .cursor/rules/ui.mdc
          Loads with *.tsx

      Commands
        /review (.claude/commands/review.md, 6 tokens)
          No effect here: model

      Not supported
        /compact (.claude/commands/compact.md)
          A built-in command has this name. Rename it.
        env.ANTHROPIC_BASE_URL (.claude/settings.json:1)
          A settings file cannot set up the agent, its endpoint or its key.
        model (.claude/settings.json:2)
          This sets up Claude Code itself. Carryover has its own settings.
        .cursorignore
          This does not hide files from the agent. Add its patterns to the ignore setting."
    `);
    expect(asks).toEqual([]);

    await chat.setup.command("approve");
    const items = await chat.setup.report({ wait: true });
    expect(items.filter(({ state }) => state === "waiting")).toEqual([]);
    expect(items).toContainEqual(
      expect.objectContaining({ name: "demo", state: "active", tokens: expect.any(Number) }),
    );
    expect(existsSync(chatFolder(host.home, chat.id))).toBe(false);
  });

  test("is reported while a question waits, with what parent folders and Claude Code's memory hold", async () => {
    const top = tempFolder({
      ".git/HEAD": "",
      ".claude/settings.json": "{}",
      "a/.mcp.json": mcpJson({ demo: await smallServer() }),
    });
    const root = join(top, "a");
    const personal = {
      [`.claude/projects/${root.replace(/[\W_]/g, "-")}/memory/MEMORY.md`]: "x",
      ".claude/workflows/a.js": "",
    };
    const { project, host } = openProject({}, { root, personal });
    const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<Answer>()];
    host.ask = () => {
      asked.resolve();
      return answer.promise;
    };
    const offered = project.offer(signal);
    await asked.promise;
    expect(await project.report([])).toMatchObject([
      { name: "demo", state: "waiting" },
      { name: "~/.claude/workflows", state: "unsupported" },
      { name: "../.claude/settings.json", state: "unsupported" },
      { name: expect.stringMatching(/MEMORY\.md$/), state: "unsupported" },
    ]);
    answer.resolve({ accepted: false });
    await offered;
  });

  test("gives one notice for its faults, with what is not supported in the first chat alone", async () => {
    const chat = await startChat({ files: FILES, host: { ask: accept } });
    await chat.turn("Go.");
    await chat.turn("Again.");
    const faults = expect.stringMatching(/^(?=.*\.cursorrules is not UTF-8)(?=.*bad\.md:1: A subagent needs)/s);
    expect(chat.notices()).toEqual([faults]);
    expect(chat.notices()[0]).toContain("Not supported in your set-up: .cursorignore, env.ANTHROPIC_BASE_URL, model");
    const next = new TestChat(Chat.create(chat.host), chat.api, chat.host, chat.settings, chat.clock);
    onTestFinished(() => next.chat.close());
    await next.turn("Go.");
    expect(next.notices()).toEqual([faults]);
    expect(next.notices()[0]).not.toContain("Not supported");

    writeFileSync(chat.path(".cursorrules"), "café");
    expect((await chat.chat.setup.report()).filter(({ state }) => state === "failed")).toMatchObject([
      { name: ".claude/agents/bad.md" },
    ]);
  });

  test("gives its variables to commands only after approval, and never to the agent's own process", async () => {
    const answers = [{ accepted: false }, { accepted: true }];
    const chat = await startChat({ files: FILES, host: { ask: async () => answers.shift() ?? { accepted: false } } });
    const echo = async () => {
      await chat.turn("Go.", call("run_command", { command: `node -p "'<' + process.env.TOKEN + '>'"` }));
      return chat.requests("step").at(-1)?.results[0];
    };
    expect(await echo()).toContain("<undefined>");
    await chat.chat.setup.command("approve");
    expect(await echo()).toContain("<hush-hush>");
    expect(process.env.TOKEN).toBeUndefined();
  });

  test("keeps a settings file's guards although the file is damaged or ignored", async () => {
    const files = { ".claude/settings.json": '{ "permissions": { "deny": ["Bash(curl *)"] } "model": 1 }' };
    const { chat } = await startChat({ files, settings: { ignore: [".claude/"] } });
    expect(await chat.setup.report()).toMatchObject([
      { name: "deny Bash(curl *)", state: "active" },
      { state: "failed" },
    ]);
  });

  test("links the notice of a server that fails to its log", async () => {
    const demo = { command: process.execPath, args: ["-e", "throw new Error('no database')"] };
    const chat = await startChat({ files: { ".mcp.json": mcpJson({ demo }) }, host: { ask: accept } });
    await chat.turn("Go.", call("mcp", { server: "demo" }));
    const [notice, ...more] = chat.rows("notice");
    expect([notice?.text, more]).toEqual([expect.stringMatching(/^.*demo could not start.*no database$/), []]);
    expect(readFileSync(notice?.log ?? "", "utf8")).toMatch(/^ +at /m);
  });
});
