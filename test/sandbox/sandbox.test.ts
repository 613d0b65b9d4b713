import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openSandbox } from "../../src/core/chat/open-sandbox";
import { Permissions } from "../../src/core/permissions/permissions";
import type { Ask } from "../../src/core/tools/ask";
import { jobTool } from "../../src/core/tools/job";
import { runCommandTool } from "../../src/core/tools/run-command";
import type { CallContext } from "../../src/core/tools/tool";
import { gitStatus } from "../../src/core/workspace/git";
import { Jobs } from "../../src/core/workspace/jobs";
import { findProgram } from "../../src/core/workspace/process-environment";
import { probe } from "../../src/core/workspace/sandbox/probe";
import { Workspace } from "../../src/core/workspace/workspace";
import { tempFolder } from "../support/folder";

const LINUX = process.platform === "linux";
const { problem } = await probe();
const SOON = { timeout: 20_000 };
const WAY_OUT = "outside_sandbox: true";

afterEach(() => void vi.unstubAllEnvs());

interface Options {
  root?: string;
  /** The files of the user's home folder. */
  home?: Record<string, string>;
  deny?: string[];
  accept?: boolean;
  enabled?: boolean;
}

function sandboxed(files: Record<string, string> = {}, options: Options = {}) {
  const { root = tempFolder(files), deny = [], accept = false, enabled = true } = options;
  const user = tempFolder({ ".gitconfig": "[user]\nname=Test\nemail=test@example.com\n", ...options.home });
  vi.stubEnv("HOME", user);
  // Nothing here may leave the machine, nor depend on how it reaches the network.
  for (const name of Object.keys(process.env)) if (/proxy$|^npm_|^XDG_|^GIT_/i.test(name)) vi.stubEnv(name, undefined);
  const workspace = new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => [], shell: "/bin/sh" });
  const home = join(user, "carryover");
  const host = { home, workspace, trusted: () => true, settings: () => ({ allow: [], sandbox: enabled }) };
  const source = { scope: "project", root, file: { path: join(root, "settings.json"), label: "settings.json" } };
  const list = async ([, effect]: string[]) => (effect === "deny" ? deny.map((value) => ({ value, source })) : []);
  const asks: Ask[] = [];
  const ask = async (question: Ask) => {
    asks.push(question);
    return { accepted: accept };
  };
  const sandbox = openSandbox({ host, permissions: new Permissions(host, { list }, () => {}), ask });
  const jobs = new Jobs(() => {});
  onTestFinished(() => jobs.stopAll().then(() => sandbox.close()));
  const context = { workspace, signal: new AbortController().signal, progress() {} } as unknown as CallContext;
  const prepare = (command: string, more = {}) =>
    runCommandTool(jobs, { sandbox }).prepare({ command, ...more }, context);
  const run = async (command: string, more = {}, asked = false) =>
    (await (await prepare(command, more)).run({ asked })).text;
  const job = async (input: object) => (await (await jobTool(jobs).prepare(input, context)).run()).text;
  return { root, user, sandbox, jobs, asks, prepare, run, job };
}

async function serve(where: ListenOptions) {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    seen.push(request.url ?? "");
    response.end("served");
  });
  await once(server.listen(where), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, port: (server.address() as AddressInfo).port };
}

const node = (code: string) => `"${process.execPath}" -e '${code}'`;
const get = (options: string) => node(`http.get(${options}, (r) => r.pipe(process.stdout))`);

test.runIf(process.env.CARRYOVER_TEST_REQUIRE?.includes("sandbox"))(
  "there is a sandbox, so that the tests below run",
  () => {
    expect(problem).toBeUndefined();
  },
);

describe.skipIf(problem)("in the sandbox", () => {
  test("a command writes in the workspace, temporary folders and caches, and leaves nothing else behind", async () => {
    const { run, root, user, sandbox } = sandboxed();
    expect(await run('touch a "$(mktemp -d)/b" && touch ~/.npm/c && ls')).toBe("a\n[exit 0]");
    await sandbox.close();
    expect([readdirSync(root), existsSync(join(user, ".npm/c")), existsSync(join(user, ".cache"))]).toEqual([
      ["a"],
      true,
      false,
    ]);
  });

  test.runIf(LINUX)("it cannot write elsewhere, is told why, and can once the user approves", async () => {
    const { run, prepare, user, root } = sandboxed();
    symlinkSync(user, join(root, "link"));
    for (const path of ["~/out", "link/out"]) expect(await run(`echo x > ${path}; echo done`)).toContain(WAY_OUT);
    expect(existsSync(join(user, "out"))).toBe(false);
    expect((await prepare("ls", { outside_sandbox: true })).access).toMatchObject({ outsideSandbox: true });
    expect(await run("echo x > ~/out", {}, true)).toBe("[exit 0]");
    expect(await run("exit 1")).toBe("[exit 1]");
  });

  test("it cannot change, remove or make guarded files", async () => {
    const kept = [".git/config", ".git/hooks/pre-push", ".husky/pre-commit", "app/.vscode/tasks.json", "gen/a.js"];
    const made = [
      ".git/hooks/pre-commit",
      ".git/commondir",
      ".vscode/tasks.json",
      ".claude/settings.json",
      ".mcp.json",
    ];
    const files = Object.fromEntries([...kept, ".git/HEAD"].map((name) => [name, "#kept"]));
    const { run, root } = sandboxed(files, { deny: ["Edit(gen/**)"] });
    const each = (names: string[], command: string) => `for f in ${names.join(" ")}; do ${command}; done`;
    expect(await run(each([...kept, ...made], 'mkdir -p "$(dirname $f)"; echo x > $f'))).toContain(WAY_OUT);
    await run(`${each(kept, "rm -f $f")}; mv .git moved; mv app moved`);
    expect(kept.map((name) => readFileSync(join(root, name), "utf8"))).toEqual(kept.map(() => "#kept"));
    expect(made.filter((name) => existsSync(join(root, name)))).toEqual([]);
  });

  test("it cannot read the ignore list, denied files or key stores, even ones that appear later", async () => {
    const secrets = [".env", "app/[id]/a b.pem", "private/plan.txt"];
    const open = { ".env.example": "open1", ".venv/pyvenv.cfg": "", ".venv/lib/cacert.pem": "open2" };
    const home = {
      ".ssh/id": "hush",
      "carryover/chats/a": "hush",
      "diary/a": "hush",
      ".npmrc": "fund=false\n//a/:_authToken=hush",
    };
    const files = { ...open, ...Object.fromEntries(secrets.map((name) => [name, "hush"])) };
    const { run, root } = sandboxed(files, { home, deny: ["Read(./private/**)", "Read(~/diary/**)"] });
    const readAll = 'grep -rh "" . ~; cat "$NPM_CONFIG_USERCONFIG"';
    const output = await run(readAll);
    for (const text of ["open1", "open2", "fund=false", WAY_OUT]) expect(output).toContain(text);
    writeFileSync(join(root, "app/prod.env"), "hush");
    expect(output + (await run(readAll))).not.toContain("hush");
  });

  test("git commits, also from a worktree, without hidden files getting in the way or into the commit", async () => {
    const main = tempFolder({ "key.pem": "tracked", "a.txt": "" });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
        cwd: main,
      }).toString();
    const worktree = join(tempFolder(), "tree");
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "first"],
      ["worktree", "add", "-q", worktree],
    ])
      git(...args);
    for (const [root, branch] of [
      [main, "HEAD"],
      [worktree, "tree"],
    ] as const) {
      writeFileSync(join(root, ".env"), "hush");
      const { run } = sandboxed({}, { root });
      expect(await run("echo b > b.txt && git add -A && git commit -qm second && git status --short")).toBe("[exit 0]");
      expect(await run("git log -1 --format=%s; cat key.pem")).not.toContain("tracked");
      expect(git("show", "--name-only", "--format=", branch)).toBe("b.txt\n");
    }
  });

  test("a repository that it makes gets no program run outside by our own look at the status", async () => {
    const { run, root } = sandboxed({ ".gitattributes": "a filter=mark", a: "1" });
    const filter = "git config filter.mark.clean 'touch ran; cat' && git config filter.mark.required true";
    await run(`git init -q && git add -A && git commit -qm first && ${filter} && printf 2 > a`);
    const workspace = new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => [] });
    expect([await gitStatus(workspace), existsSync(join(root, "ran"))]).toEqual([
      expect.stringContaining(" M a"),
      false,
    ]);
  });

  test("npm installs, and runs a test that talks to itself through a socket", async () => {
    const check = `const s = net.createServer().listen(os.tmpdir() + "/" + crypto.randomUUID(), () => net.connect(s.address(), () => { console.log(require("dep")); s.close(); process.exit(); }))`;
    const { run } = sandboxed({
      "package.json": JSON.stringify({ dependencies: { dep: "file:dep" }, scripts: { test: node(check) } }),
      "dep/package.json": '{"name": "dep", "version": "1.0.0"}',
      "dep/index.js": 'module.exports = "installed"',
    });
    const npm = "npm --offline --silent --no-update-notifier";
    expect(await run(`${npm} install --install-links && ${npm} test`)).toBe("installed\n[exit 0]");
  });

  test("a server left running is a job that other commands and the user's browser reach, until it is stopped", async () => {
    const { run, job, root, asks } = sandboxed();
    const code = `process.on("SIGTERM", () => setTimeout(() => { fs.writeFileSync("ended", ""); process.exit(); }, 50));
      const s = http.createServer((_, r) => r.end("dev")).listen(0, "127.0.0.1", () => fs.writeFileSync("port", "" + s.address().port))`;
    expect(await run(`${node(code)} & until [ -s port ]; do sleep 0.05; done`)).toContain("is job 1");
    const address = `http://127.0.0.1:${readFileSync(join(root, "port"), "utf8")}`;
    const browse = () => fetch(address).then((response) => response.text(), String);
    expect([await run(get(`"${address}"`)), await browse(), asks]).toEqual(["dev\n[exit 0]", "dev", []]);
    expect(await job({ id: 1, stop: true })).toBe("[stopped]");
    expect(existsSync(join(root, "ended"))).toBe(true);
    await expect.poll(browse, SOON).toContain("fetch failed");
  });

  test.runIf(LINUX).each([true, false])(
    "one of the machine's own servers needs approval (given: %s)",
    async (accept) => {
      const { port, seen } = await serve({ port: 0, host: "127.0.0.1" });
      const { run, asks } = sandboxed({}, { accept });
      const command = get(`"http://127.0.0.1:${port}"`);
      expect(await run(command)).toContain(
        accept ? "served" : `blocked a connection to localhost:${port}. The user refused`,
      );
      await run(command);
      expect([seen.length, asks.length]).toEqual(accept ? [2, 1] : [0, 2]);
    },
  );

  test.each([true, false])(
    "a new host needs approval (given: %s), and is reached through the user's proxy",
    async (accept) => {
      const { port, seen } = await serve({ port: 0, host: "127.0.0.1" });
      const { run, asks } = sandboxed({}, { accept });
      vi.stubEnv("HTTP_PROXY", `http://127.0.0.1:${port}`);
      vi.stubEnv("PIP_INDEX_URL", "http://packages.test/simple");
      expect(await run("curl -s http://packages.test/a")).toBe("served\n[exit 0]");
      expect(await run("curl -s http://new.test/a")).toContain(accept ? "served" : "blocked a connection to new.test.");
      expect([seen.includes("http://new.test/a"), asks]).toMatchObject([accept, [{ rules: ["network:new.test"] }]]);
    },
  );

  test.runIf(LINUX)("a socket of the machine's cannot be reached", async () => {
    const path = join(tempFolder(), "service.sock");
    const { seen } = await serve({ path });
    expect(await sandboxed().run(get(`{ socketPath: "${path}" }`))).toContain(WAY_OUT);
    expect(seen).toEqual([]);
  });
});

describe.runIf(LINUX)("without a sandbox, commands run and the status says why", () => {
  test.each([
    ["missing", undefined, /^Install bubblewrap/],
    [
      "denied its rights",
      "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
      /cannot start here.*No permissions/,
    ],
  ])("when bubblewrap is %s", async (_, script, reason) => {
    const bin = join(tempFolder(), "bin");
    mkdirSync(bin);
    for (const name of ["socat", "nsenter", "which"]) symlinkSync(findProgram(name) ?? "/bin/sh", join(bin, name));
    if (script) writeFileSync(join(bin, "bwrap"), `#!/bin/sh\n${script}`, { mode: 0o755 });
    const { run, prepare, sandbox } = sandboxed();
    vi.stubEnv("PATH", bin);
    expect(await run("echo ran")).toBe("ran\n[exit 0]");
    expect(sandbox.status).toEqual({ on: false, reason: expect.stringMatching(reason) });
    expect((await prepare("ls", { outside_sandbox: true })).access).toEqual({ kind: "command", command: "ls" });
  });

  test("when it is turned off", async () => {
    const { run, sandbox } = sandboxed({ ".env": "read" }, { enabled: false });
    expect([await run("cat .env"), sandbox.status?.on]).toEqual(["read\n[exit 0]", false]);
  });
});
