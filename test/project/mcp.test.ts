import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as z from "zod/mini";
import { countTokens } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { KEY, openProject, signal } from "./open-project";
import { EVERYTHING, mcpJson, serveEverything } from "./reference-server";
import { oneTool, serveResults } from "./small-server";

const ECHO = { server: "demo", tool: "echo", input: { message: "こんにちは" } };
const variable = (name: string) => `$\{${name}}`;
const script = (code: string) => ({ command: process.execPath, args: ["-e", code] });
const SILENT = script("fs.writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)");
const pidIn = (root: string) => Number(readFileSync(join(root, "pid"), "utf8"));

afterEach(() => void vi.unstubAllEnvs());

test("the skill and mcp tools together take under 150 tokens", () => {
  const tools = openProject({}).project.tools.map(({ name, description, input }) => {
    const { properties, required } = z.toJSONSchema(input, { io: "input" });
    return { name, description, input_schema: { type: "object", properties, required } };
  });
  expect(JSON.stringify(tools).length / 3.5).toBeLessThan(150);
});

describe("over stdio", () => {
  test("only names and instructions are listed, a schema loads on demand, and a call needs permission", async () => {
    const { project, use, warnings } = openProject({ ".mcp.json": mcpJson({ demo: EVERYTHING }) });
    const schema = await use("mcp", { server: "demo", tool: "get-sum" });
    expect(schema).toMatchObject({ access: { kind: "none" }, text: expect.stringContaining('"required":["a","b"]') });

    const catalogue = await project.mcpCatalogue(signal);
    expect(catalogue).toMatch(/Server demo: .*get-sum.*\n.*Server Instructions/);
    expect(catalogue).not.toContain("properties");
    expect(countTokens(catalogue)).toBeLessThan(800);

    expect(await use("mcp", ECHO)).toEqual({
      access: { kind: "external", server: "demo", tool: "echo", input: '{"message":"こんにちは"}' },
      text: "Echo: こんにちは",
      failed: false,
    });
    expect(await use("mcp", { ...ECHO, input: { message: 1 } })).toMatchObject({ failed: true });
    expect(await use("mcp", { server: "demo", tool: "get-tiny-image", input: {} })).toMatchObject({
      text: expect.stringContaining("an image of 20x20 pixels"),
      media: [{ mediaType: "image/png", tokens: 1 }],
    });
    expect((await use("mcp", { server: "demo" })).text).toMatch(/^echo: Echoes/m);
    await expect(use("mcp", { ...ECHO, tool: "nope" })).rejects.toThrow(/no tool "nope".*echo/);
    await expect(use("mcp", { ...ECHO, server: "nope" })).rejects.toThrow("Servers: demo.");
    expect(warnings).toEqual([]);
  });

  test("variables, inputs and envFile reach the server, and the key never does", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", KEY);
    vi.stubEnv("COLOUR", "green");
    const names = { A: "COLOUR", B: "env:COLOUR", C: "UNSET:-grey", D: "workspaceFolder", E: "input:token" };
    const env = Object.entries({ ...names, F: "ANTHROPIC_API_KEY", G: "env:ANTHROPIC_API_KEY" });
    const demo = { ...EVERYTHING, envFile: ".env", env: Object.fromEntries(env.map(([k, v]) => [k, variable(v)])) };
    const { use, root, asks, warnings } = openProject(
      {
        ".vscode/mcp.json": JSON.stringify({ inputs: [{ id: "token", description: "Your token" }], servers: { demo } }),
        ".env": `H=from-file\r\nOTHER_NAME=${KEY}\r\n`,
      },
      { answer: { accepted: true, text: "typed" } },
    );
    const { text } = await use("mcp", { server: "demo", tool: "get-env", input: {} });
    expect(JSON.parse(text)).toMatchObject({ A: "green", B: "green", C: "grey", D: root, E: "typed", H: "from-file" });
    expect(text.includes(KEY)).toBe(false);
    expect(asks).toMatchObject([
      { kind: "programs", commands: [expect.stringMatching(/^demo: A=\$\{COLOUR\} .* stdio \(envFile \.env\)$/)] },
      { kind: "question", question: "The MCP server demo needs: Your token" },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/^\.vscode\/mcp\.json:1: \$\{ANTHROPIC_API_KEY\} is not set/)]);
  });

  test("Stop ends a call, and the server stays usable", async () => {
    const { use } = openProject({ ".mcp.json": mcpJson({ demo: EVERYTHING }) });
    await use("mcp", ECHO);
    const long = { server: "demo", tool: "trigger-long-running-operation", input: { duration: 600 } };
    await expect(use("mcp", long, AbortSignal.timeout(300))).rejects.toThrow(/abort/);
    expect((await use("mcp", ECHO)).failed).toBe(false);
  });

  test("a server that has died is started again by the next call", async () => {
    const code = `fs.writeFileSync('pid', String(process.pid)); import(url.pathToFileURL(${JSON.stringify(EVERYTHING.args[0])}))`;
    const { project, root, use } = openProject({ ".mcp.json": mcpJson({ demo: script(code) }) });
    await use("mcp", ECHO);
    process.kill(pidIn(root), "SIGKILL");
    await expect.poll(async () => await project.mcpCommand("", signal), { timeout: 20_000 }).toMatch(/failed/);
    expect((await use("mcp", ECHO)).failed).toBe(false);
  });
});

describe("over HTTP", () => {
  test.each([
    ["http", "http"],
    ["http", "streamableHttp"],
    ["sse", "sse"],
    ["sse", undefined],
  ] as const)("a server that speaks %s works with the type %s, and gets its headers", async (kind, type) => {
    vi.stubEnv("TOKEN", "dummy");
    const { url, headers } = await serveEverything(kind);
    const demo = { type, url, headers: { Authorization: `Bearer ${variable("TOKEN")}` } };
    expect((await openProject({ ".mcp.json": mcpJson({ demo }) }).use("mcp", ECHO)).text).toBe("Echo: こんにちは");
    expect(new Set(headers.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer dummy"]));
  });

  test("a forgotten session fails one call, and the next one connects again", async () => {
    const { url, forgetSession } = await serveEverything("http");
    const { use } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
    await use("mcp", ECHO);
    forgetSession();
    await expect(use("mcp", ECHO)).rejects.toThrow("404");
    expect((await use("mcp", ECHO)).failed).toBe(false);
  });

  test("/mcp lists, disables and enables, and the choice outlasts the chat", async () => {
    const { url } = await serveEverything("http");
    const { project, root, home, use } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
    await use("mcp", ECHO);
    expect(await project.mcpCommand("", signal)).toMatch(/^demo: connected, \d+ tools$/);
    expect(await project.mcpCommand("disable demo", signal)).toBe("demo: disabled");
    await expect(use("mcp", ECHO)).rejects.toThrow("disabled");
    expect(await openProject({}, { root, home }).project.mcpCatalogue(signal)).toBe("");
    await project.mcpCommand("Enable Demo", signal);
    expect((await use("mcp", ECHO)).failed).toBe(false);
    await expect(project.mcpCommand("enable other", signal)).rejects.toThrow("no MCP server other");
    await expect(project.mcpCommand("restart", signal)).rejects.toThrow("Use /mcp");
  });
});

describe("a bad server", () => {
  test("that is missing, crashes, is unreachable or is malformed gets a message, and the good one works", async () => {
    const [gone, good] = [await serveEverything("http"), await serveEverything("http")];
    gone.stop();
    const servers = {
      malformed: { command: "x", args: "not a list" },
      missing: { command: "no-such-program-here" },
      crashing: script("console.error('no database'); process.exit(3)"),
      unreachable: { url: gone.url },
      outside: { ...EVERYTHING, envFile: join(tempFolder({ vars: "A=1" }), "vars") },
      demo: { url: good.url },
    };
    const { project, use, warnings } = openProject({ ".mcp.json": mcpJson(servers) });
    expect((await use("mcp", ECHO)).failed).toBe(false);
    await expect.poll(() => warnings.length, { timeout: 20_000 }).toBe(5);
    expect(warnings.toSorted()).toEqual([
      ".mcp.json:5: mcpServers.malformed.args must be a JSON array.",
      expect.stringMatching(/crashing could not start.*no database/),
      expect.stringMatching(/missing could not start.*no-such-program-here/),
      expect.stringMatching(/outside could not start.*outside the workspace/),
      expect.stringMatching(/unreachable could not start.*ECONNREFUSED/),
    ]);
    expect((await project.mcpCatalogue(signal)).match(/^Server \w+/gm)).toEqual(["Server demo"]);
  });

  test("that never answers does not hang the chat, and ends with it", async () => {
    const { project, root } = openProject({ ".mcp.json": mcpJson({ mute: SILENT }) });
    expect(await project.mcpCatalogue(signal)).toContain("Server mute: still starting.");
    await expect.poll(() => existsSync(join(root, "pid")), { timeout: 20_000 }).toBe(true);
    await project.close();
    expect(() => process.kill(pidIn(root), 0)).toThrow("ESRCH");
  });
});

describe("approval", () => {
  test.each([{ trusted: false }, { answer: false as const }, { answer: { accepted: false } }])(
    "is missing with %j, so the server is never contacted",
    async (options) => {
      const { url, headers } = await serveEverything("http");
      const { project, use } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) }, options);
      expect(await project.mcpCatalogue(signal)).toBe("");
      await expect(use("mcp", ECHO)).rejects.toThrow("not approved");
      expect(headers).toEqual([]);
    },
  );

  test("is asked again when the server's script changes, but not while it is up", async () => {
    const code = `import(require("url").pathToFileURL(${JSON.stringify(EVERYTHING.args[0])}))`;
    const demo = { command: "node", args: ["server.cjs", "stdio"], cwd: `${variable("workspaceFolder")}/tools` };
    const { use, root, home, asks } = openProject({ ".mcp.json": mcpJson({ demo }), "tools/server.cjs": code });
    await use("mcp", ECHO);
    writeFileSync(join(root, "tools/server.cjs"), `${code} // changed`);
    await use("mcp", ECHO);
    expect(asks).toHaveLength(1);
    const later = openProject({}, { root, home, answer: { accepted: false } });
    await expect(later.use("mcp", ECHO)).rejects.toThrow("not approved");
    expect(later.asks).toMatchObject([{ commands: [expect.stringContaining("script has changed")] }]);
  });

  test("is asked again when only a header changes", async () => {
    const { url } = await serveEverything("http");
    const { project, root, asks } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
    await project.mcpCatalogue(signal);
    writeFileSync(join(root, ".mcp.json"), mcpJson({ demo: { url, headers: { A: "b" } } }));
    await project.mcpCatalogue(signal);
    expect(asks).toMatchObject([{ commands: [`demo: ${url}`] }, { commands: [`demo: ${url} (header A=b)`] }]);
  });
});

describe("results and lists", () => {
  const GO = { server: "demo", tool: "go", input: {} };
  const withServer = async (results: Record<string, unknown>) =>
    openProject({ ".mcp.json": mcpJson({ demo: { url: await serveResults(results) } }) });

  test("a tool with a faulty schema spoils no other, and neither does a faulty list of prompts", async () => {
    const tools = [
      { name: "go", inputSchema: { type: "object" } },
      { name: "untyped", inputSchema: { properties: { a: true } } },
      { name: "dangling", inputSchema: { type: "object" }, outputSchema: { type: "object", $ref: "#/nowhere" } },
      { name: "broken", inputSchema: "text" },
      null,
    ];
    const called = { content: [{ type: "text", text: "fine" }] };
    const { project, use } = await withServer({
      "tools/list": { tools },
      "tools/call": called,
      "prompts/list": { prompts: [{}] },
    });
    expect((await use("mcp", GO)).text).toBe("fine");
    expect(await project.mcpCatalogue(signal)).toMatch(/Server demo: go, untyped, dangling$/);
    expect(await project.report([])).toMatchObject([{ state: "active", caveat: expect.stringContaining("broken") }]);
  });

  test.each([
    ["Found 1 row", { rows: [1], more: false }, 'Found 1 row\n{"rows":[1],"more":false}'],
    ['{ "b": 2, "a": 1 }', { a: 1, b: 2 }, '{ "b": 2, "a": 1 }'],
    ["plain", { result: "plain" }, "plain"],
  ])("the text %j with the structured content %j gives %j", async (text, structuredContent, expected) => {
    const { use } = await withServer(oneTool({ content: [{ type: "text", text }], structuredContent }));
    expect((await use("mcp", GO)).text).toBe(expected);
  });

  test("prompts are slash commands, and resources are mentions", async () => {
    const { url } = await serveEverything("http");
    const { project } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
    const name = "mcp__demo__args-prompt";
    const prompt = await project.command(name, '"New York" the east', signal);
    expect(prompt?.body).toMatch(/New York, the east/);
    expect(await project.skillBody(name)).toBe(prompt?.body);
    expect(await project.skills()).toContainEqual(expect.objectContaining({ name, hint: "<city> [state]" }));
    await expect(project.command(name, "", signal)).rejects.toThrow(`Use /${name} <city> [state]`);

    const [mention] = project.offers.resources("ARCHITECTURE");
    expect(await project.offers.mentionedIn(`Read @${mention}, not @other:a://b or me@demo:x://y.`, signal)).toEqual([
      { kind: "text", label: mention, text: expect.stringContaining("# Everything Server") },
    ]);
  });

  test("a redirect within the server is followed", async () => {
    const url = await serveResults(oneTool({ content: [] }), ({ url, response, json }) => {
      response.setHeader("location", "/mcp");
      return url.pathname === "/mcp/" && json({}, 307);
    });
    const { use } = openProject({ ".mcp.json": mcpJson({ demo: { url: `${url}/` } }) });
    expect((await use("mcp", GO)).text).toBe("(no output)");
  });
});

describe("where servers come from", () => {
  test("personal ones need no approval, and the strongest of one name is used unless a setting turns it off", async () => {
    const url = await serveResults(oneTool({ content: [] }));
    const [good, unused] = [{ url }, { command: "never-started" }];
    const root = tempFolder({
      ".mcp.json": mcpJson({ local: unused, shared: good, rejected: unused }),
      ".cursor/mcp.json": mcpJson({ cursor: good, paused: { ...unused, disabled: true } }),
      ".claude/settings.local.json": JSON.stringify({ disabledMcpjsonServers: ["rejected"] }),
    });
    const state = {
      history: "x".repeat(2 ** 21),
      mcpServers: { shared: unused, mine: good, quiet: unused },
      projects: {
        [root]: { mcpServers: { local: good }, disabledMcpServers: ["quiet"] },
        "/other": { mcpServers: { other: unused } },
      },
    };
    const personal = { ".claude.json": JSON.stringify(state), ".cursor/mcp.json": mcpJson({ "my-cursor": good }) };
    const { project, asks, warnings } = openProject({}, { root, personal });
    const names = (await project.mcpCatalogue(signal)).match(/(?<=^Server )[\w-]+/gm);
    expect(names).toEqual(["local", "shared", "cursor", "mine", "my-cursor"]);
    expect(asks).toMatchObject([{ commands: [`shared: ${url}`] }, { commands: [`cursor: ${url}`] }]);
    await expect(project.mcpCommand("enable rejected", signal)).rejects.toThrow("off in .claude/settings.local.json");
    expect(warnings).toEqual([]);
    expect(await openProject({}, { root, personal, trusted: false }).project.mcpCatalogue(signal)).toBe("");
  });

  test("a password is asked for once and masked, and the settings' variables reach the server", async () => {
    const password = "dummy-password-123456";
    const server = { ...EVERYTHING, env: { A: variable("input:key"), B: variable("REGION") } };
    const inputs = [{ id: "key", password: true }];
    const { use, asks } = openProject(
      {
        ".vscode/mcp.json": JSON.stringify({
          inputs,
          servers: { demo: server, second: { ...SILENT, env: server.env } },
        }),
        ".claude/settings.json": JSON.stringify({ env: { REGION: "north", ANTHROPIC_BASE_URL: "http://127.0.0.1:1" } }),
      },
      { answer: { accepted: true, text: password } },
    );
    const environment = JSON.parse((await use("mcp", { server: "demo", tool: "get-env", input: {} })).text);
    expect(environment).toMatchObject({ A: "[secret masked]", B: "north", REGION: "north" });
    expect(environment.ANTHROPIC_BASE_URL === "http://127.0.0.1:1").toBe(false);
    expect(asks).toMatchObject([{ commands: ["env REGION=north"] }, { kind: "programs" }, { secret: true }]);
  });
});

test("a server that one chat disables stops in another, whose user is told", async () => {
  const first = openProject({ ".mcp.json": mcpJson({ demo: { url: await serveResults(oneTool({ content: [] })) } }) });
  const second = openProject({}, { root: first.root, home: first.home });
  for (const { project } of [first, second]) await project.mcpCatalogue(signal);
  await first.project.mcpCommand("disable demo", signal);
  await expect
    .poll(() => second.warnings, { timeout: 20_000 })
    .toEqual([expect.stringMatching(/demo was disabled.*stopped/)]);
  expect(await second.project.mcpCatalogue(signal)).toBe("");
  expect(first.warnings).toEqual([]);
});

test("a server that crashes is told once, in one line, and its stack trace is in its log", async () => {
  const { project, use, warnings } = openProject({
    ".mcp.json": mcpJson({ demo: { command: process.execPath, args: ["server.cjs"] } }),
    "server.cjs": "throw new TypeError('no database')",
  });
  for (const _ of [1, 2]) await expect(use("mcp", ECHO)).rejects.toThrow(/^.*TypeError: no database$/);
  expect(warnings).toEqual(["The MCP server demo could not start. It exited with code 1. TypeError: no database"]);
  const [item] = await project.report([]);
  expect(readFileSync(item?.log ?? "", "utf8")).toMatch(/^ +at .*server\.cjs/m);
});
