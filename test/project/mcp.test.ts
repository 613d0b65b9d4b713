import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as z from "zod/mini";
import { countTokens } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { KEY, openProject, signal } from "./open-project";
import { EVERYTHING, mcpJson, serveEverything } from "./reference-server";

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
    expect((await use("mcp", { server: "demo", tool: "get-tiny-image", input: {} })).text).toContain(
      "[image/png image",
    );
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
    await expect.poll(async () => (await project.mcpCommand("", signal)).text, { timeout: 20_000 }).toMatch(/failed/);
    expect((await use("mcp", ECHO)).failed).toBe(false);
  });
});

describe("over HTTP", () => {
  test.each([
    ["http", "http"],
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
    expect(await project.mcpCommand("", signal)).toEqual({
      text: expect.stringMatching(/^demo: connected, \d+ tools$/),
      changed: false,
    });
    expect(await project.mcpCommand("disable demo", signal)).toEqual({ text: "demo: disabled", changed: true });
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

  test("is asked again when only a header changes", async () => {
    const { url } = await serveEverything("http");
    const { project, root, asks } = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
    await project.mcpCatalogue(signal);
    writeFileSync(join(root, ".mcp.json"), mcpJson({ demo: { url, headers: { A: "b" } } }));
    await project.mcpCatalogue(signal);
    expect(asks).toMatchObject([{ commands: [`demo: ${url}`] }, { commands: [`demo: ${url} (header A=b)`] }]);
  });
});
