import { execFileSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { Blobs } from "../../src/core/journal/blobs";
import { deleteChat } from "../../src/core/journal/change-chat";
import { chatFolder } from "../../src/core/journal/folders";
import { listChats } from "../../src/core/journal/list-chats";
import { Mirror } from "../../src/core/workspace/checkpoints/mirror";
import { RunningCommand } from "../../src/core/workspace/running-command";
import { Workspace } from "../../src/core/workspace/workspace";
import { startChat, type TestChat, testHost } from "../support/chat";
import { call } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { numbered, POSIX, UnsavedBuffers } from "../tools/harness";

const run = (command: string) => call("run_command", { command });
const edit = (path: string, from: string, to: string) => call("edit_file", { path, old_text: from, new_text: to });
const labels = ({ chat }: TestChat) =>
  chat.changes
    .files()
    .map(({ label }) => label)
    .sort();
const promptId = (chat: Chat, index = 0) => chat.changes.prompts()[index]?.id ?? 0;
const rewind = ({ chat }: { chat: Chat }, options = {}, index = 0) =>
  chat.changes.rewind(promptId(chat, index), { conversation: true, code: true, ...options });
const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd, stdio: "pipe" });

/** Every file's bytes and executable bit, and every link's target. */
function contents(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return Object.fromEntries(
    entries.map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const content = entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, "latin1");
      return [path.slice(folder.length + 1), `${lstatSync(path).mode & 0o100} ${content}`];
    }),
  );
}

const sizeOf = (folder: string) => Object.values(contents(folder)).reduce((sum, { length }) => sum + length, 0);

/** Approves everything, after `meanwhile` has done what the user does while a question is open. */
const approving = (meanwhile: () => void) => ({
  async ask() {
    meanwhile();
    return { accepted: true };
  },
});

/** Gets past the tick of the file system's clock in which a command ended. */
function nextTick(): void {
  for (const end = Date.now() + 15; Date.now() < end;);
}

describe.runIf(POSIX)("what commands did", () => {
  test("is listed, previewed, restored byte for byte, and can be had back, without touching the repository", async () => {
    const chat = await startChat({
      files: {
        ".gitattributes": "* text=auto eol=lf\n",
        ".gitignore": "*.log\n",
        "a.ts": "\uFEFFone\r\n",
        "sjis.txt": Buffer.from([0x93, 0xfa, 0x0d, 0x0a, 0x6f, 0x6e, 0x65, 0x0a]),
        "src/deep/日本 語.bin": Buffer.from([0, 1, 2, 255]),
        "run.sh": "true\n",
        "tracked.log": "one\n",
        "lib/inner.ts": "one\n",
        file: "becomes a folder",
      },
    });
    const root = chat.path("");
    chmodSync(chat.path("run.sh"), 0o755);
    symlinkSync("a.ts", chat.path("link"));
    git(chat.path("lib"), "init");
    git(root, "init");
    git(root, "add", "-f", "a.ts", "tracked.log");
    git(root, "commit", "-m", "First");
    const before = contents(root);
    await chat.turn(
      "Tidy up.",
      edit("a.ts", "one", "two"),
      run("for f in a.ts sjis.txt tracked.log lib/inner.ts; do echo more >> $f; done; mv src moved; rm run.sh link"),
      run("rm file; mkdir file; echo new > file/new.ts; echo scratch > scratch"),
      edit("file/new.ts", "new", "newer"),
      edit("scratch", "scratch", "gone"),
      run("rm scratch"),
    );
    const after = contents(root);
    const expected = {
      "a.ts": "Restore",
      file: "Bring back",
      "file/new.ts": "Delete",
      "lib/inner.ts": "Restore",
      link: "Bring back",
      "moved/deep/日本 語.bin": "Delete",
      "run.sh": "Bring back",
      "sjis.txt": "Restore",
      "src/deep/日本 語.bin": "Bring back",
      "tracked.log": "Restore",
    };
    await chat.reload();
    expect(labels(chat)).toEqual(Object.keys(expected));
    expect(await chat.chat.changes.preview(promptId(chat.chat))).toEqual({
      files: Object.entries(expected).map(([label, action]) => ({
        label,
        description: `${action} ${label}`,
        mine: false,
      })),
      missed: false,
    });
    await rewind(chat);
    expect(contents(root)).toEqual(before);
    expect([labels(chat), chat.rows("user"), existsSync(chat.path("moved"))]).toEqual([[], [], false]);

    await chat.chat.changes.undo();
    expect(contents(root)).toEqual(after);
    expect((await chat.nextRequest()).text).toContain("Tidy up.");
    expect([chat.notices(), chat.api.refusals()]).toEqual([[], []]);
  });

  test("is told from what the user did between turns, which is kept unless they say otherwise", async () => {
    const chat = await startChat({ files: { a: "a\n", b: "b\n", c: "c\n" } });
    await chat.turn("One.", run("echo 1 >> a; echo 1 >> b"));
    writeFileSync(chat.path("b"), "mine\n");
    writeFileSync(chat.path("c"), "only mine\n");
    await chat.turn("Two.", run("echo 2 >> a; echo 2 >> b"));
    const texts = () => ["a", "b", "c"].map((name) => chat.read(name));
    expect(await rewind(chat)).toEqual({ conflicts: ["b"] });
    expect(await rewind(chat, { keepMine: true })).toMatchObject({ restored: ["a"], kept: ["b"] });
    expect(texts()).toEqual(["a\n", "mine\n2\n", "only mine\n"]);
    await chat.chat.changes.undo();
    await rewind(chat, { overwrite: true });
    expect(texts()).toEqual(["a\n", "b\n", "only mine\n"]);
    await chat.chat.changes.undo();
    expect(await rewind(chat, {}, 1)).toMatchObject({ restored: ["a", "b"] });
    expect(texts()).toEqual(["a\n1\n", "mine\n", "only mine\n"]);
  });

  test("is told from what the user did during the turn", async () => {
    let asked = 0;
    const host = approving(() => {
      if (++asked !== 2) return;
      nextTick();
      for (const name of ["b", "c"]) writeFileSync(chat.path(name), "mine\n");
    });
    const files = { a: "a\n", b: "b\n", c: "c\n" };
    const chat: TestChat = await startChat({ files, host, settings: { permissionMode: "ask" } });
    await chat.turn("Go.", run("echo 1 >> a"), edit("a", "1", "2"), edit("b", "mine", "mine, edited"));
    await rewind(chat, { keepMine: true });
    expect([chat.read("a"), chat.read("c")]).toEqual(["a\n", "mine\n"]);
    expect(chat.read("b")).toContain("mine");
  });

  test("is not taken to include what changed while only a server ran", async () => {
    const chat = await startChat({ files: { a: "a", b: "b" } });
    const userSaves = async () => {
      nextTick();
      for (const name of ["b", "new"]) writeFileSync(chat.path(name), "mine");
      return call("list_files");
    };
    await chat.turn(
      "Go.",
      call("run_command", { command: "sleep 600", background: true }),
      run("echo 1 > a"),
      userSaves,
    );
    expect(await rewind(chat, { keepMine: true })).toMatchObject({ restored: ["a"], kept: ["b", "new"] });
  });

  test("includes what a job changed while the agent waited for it", async () => {
    const chat = await startChat({ files: { a: "a", ".gitignore": "go" } });
    const command = "until [ -e go ]; do sleep 0.02; done; echo 1 > a";
    const showing = vi.spyOn(RunningCommand.prototype, "showing");
    onTestFinished(() => showing.mockRestore());
    const { ended } = await chat.start(
      "Go.",
      call("run_command", { command, background: true }),
      call("job", { id: 1, wait_seconds: 60 }),
    );
    await vi.waitFor(() => expect(showing).toHaveBeenCalledTimes(2), { timeout: 30_000 });
    writeFileSync(chat.path("go"), "");
    await ended;
    expect(await rewind(chat)).toMatchObject({ restored: ["a"] });
  });

  test("is told from what the user saved in the editor while a command ran", async () => {
    const root = tempFolder({ a: "a", b: "b" });
    const editor = Object.assign(new UnsavedBuffers(), {
      savedAt: (path: string) => (path === join(root, "b") ? Date.now() : undefined),
    });
    const workspace = new Workspace({ roots: [root], ripgrep: async () => "rg", ignore: () => [], editor });
    const chat = await startChat({ host: { workspace } });
    await chat.turn("Go.", run("echo new | tee a b"));
    expect(await rewind(chat)).toEqual({ conflicts: ["b"] });
  });

  test("never includes a file that was only ignored until now, or is huge", async () => {
    const chat = await startChat({
      files: { ".gitignore": "data\n", data: "precious", big: Buffer.alloc(21 * 2 ** 20) },
    });
    await vi.waitFor(() => expect(Date.now() - lstatSync(chat.path("data")).birthtimeMs).toBeGreaterThan(30));
    await chat.turn("Go.", run("rm .gitignore; echo small > big"));
    expect(await rewind(chat, { conversation: false })).toMatchObject({ restored: [".gitignore"] });
    expect([chat.read("data"), chat.read("big")]).toEqual(["precious", "small\n"]);
    await chat.turn("Again.", run("head -c 22000000 /dev/zero > made"));
    expect(chat.notices().join()).toMatch(/over 20 MB.*made/);
  });

  test("leaves the list once the user has put the file back", async () => {
    const chat = await startChat({ files: { a: "a" } });
    await chat.turn("Go.", run("echo b > a"));
    expect(chat.chat.status().changedFiles).toBe(1);
    writeFileSync(chat.path("a"), "a");
    expect([labels(chat), chat.chat.status().changedFiles]).toEqual([[], 0]);
  });

  test("is restored in a copy of the project, and in the folder after a rename", async () => {
    const chat = await startChat({ files: { a: "a", b: "b" } });
    await chat.turn("Go.", run("echo x > a"), edit("b", "b", "y"));
    await chat.chat.close();
    const [copy, renamed] = [join(tempFolder(), "copy"), join(tempFolder(), "renamed")];
    const openIn = (root: string) =>
      Chat.open(
        { ...chat.host, ...testHost(root, chat.settings, { home: chat.host.home, models: chat.host.models }) },
        chat.chat.id,
      );
    cpSync(chat.path(""), copy, { recursive: true });
    expect(await listChats(chat.host.home, { workspace: copy })).toEqual([]);
    const inCopy = await openIn(copy);
    await rewind({ chat: inCopy }, { conversation: false });
    await inCopy.close();
    expect([contents(copy), chat.read("a"), chat.read("b")]).toEqual([{ a: "0 a", b: "0 b" }, "x\n", "y"]);

    renameSync(chat.path(""), renamed);
    expect(await listChats(chat.host.home, { workspace: renamed })).toMatchObject([{ workspace: renamed }]);
    expect(await listChats(chat.host.home, { workspace: tempFolder() })).toEqual([]);
    const moved = await openIn(renamed);
    await rewind({ chat: moved });
    await moved.close();
    expect(contents(renamed)).toEqual({ a: "0 a", b: "0 b" });
  });

  test("survives a crash in the middle of the turn", async () => {
    let crashed = "";
    const chat: TestChat = await startChat({
      files: { a: "a" },
      settings: { permissionMode: "edits" },
      // The home folder as a crash at the second question would leave it.
      host: approving(() => {
        if (chat.read("a") === "a") return;
        crashed = tempFolder();
        cpSync(chat.host.home, crashed, { recursive: true, filter: (path) => !path.endsWith("lock") });
      }),
    });
    await chat.turn("Go.", run("echo b > a"), run("true"));
    const reopened = await Chat.open({ ...chat.host, home: crashed }, chat.chat.id);
    onTestFinished(() => reopened.close());
    await rewind({ chat: reopened }, { overwrite: true });
    expect(chat.read("a")).toBe("a");
  });

  test("is found again after the mirror was damaged", async () => {
    const chat = await startChat({ files: { a: "a" } });
    await chat.turn("One.", run("echo b > a"));
    const mirrors = join(chat.host.home, "checkpoints");
    writeFileSync(join(mirrors, readdirSync(mirrors)[0] ?? "", "index"), "damaged");
    await chat.turn("Two.", run("echo c > a"));
    await rewind(chat, {}, 1);
    expect([chat.read("a"), chat.notices()]).toEqual(["b\n", []]);
  });

  test("is said not to be covered without git, while edits still are", async () => {
    const programs = tempFolder();
    for (const name of ["sh", "bash", "ps"]) symlinkSync(`/bin/${name}`, join(programs, name));
    vi.stubEnv("PATH", programs);
    onTestFinished(() => void vi.unstubAllEnvs());
    const chat = await startChat({
      files: { a: "a", b: "b" },
      host: approving(() => {}),
      settings: { permissionMode: "edits" },
    });
    await chat.turn("Go.", edit("a", "a", "x"), run("echo y > b"));
    expect(chat.notices().join()).toContain("not what its commands did");
    expect(await chat.chat.changes.preview(promptId(chat.chat))).toMatchObject({
      files: [{ label: "a" }],
      missed: true,
    });
    await rewind(chat);
    expect([chat.read("a"), chat.read("b")]).toEqual(["a", "y\n"]);
  });
});

test("neither a request nor a read waits for a snapshot", async () => {
  const [begun, done] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const snapshot = vi.spyOn(Mirror.prototype, "snapshot").mockImplementation(async () => {
    begun.resolve();
    await done.promise;
    return { tree: "", huge: [] };
  });
  onTestFinished(() => snapshot.mockRestore());
  const chat = await startChat({ files: { a: "the text" } });
  await chat.turn("Go.", () => begun.promise.then(() => call("read_file", { path: "a" })));
  expect(chat.requests("step")[1]?.results[0]).toContain("the text");
  done.resolve();
});

test("a rewind that cannot restore one file restores none, and leaves the conversation", async () => {
  const chat = await startChat({ files: { a: "a", "z/b": "b" } });
  await chat.turn("Go.", edit("a", "a", "x"), edit("z/b", "b", "y"), call("write_file", { path: "new", content: "n" }));
  rmSync(chat.path("z/b"));
  mkdirSync(chat.path("z/b/in-the-way"), { recursive: true });
  const before = contents(chat.path(""));
  await expect(rewind(chat, { overwrite: true })).rejects.toThrow("z/b could not be restored");
  expect([contents(chat.path("")), chat.rows("user").length, chat.chat.changes.undoable()]).toEqual([
    before,
    1,
    undefined,
  ]);
  rmSync(chat.path("z/b"), { recursive: true });
  await rewind(chat, { overwrite: true });
  expect(Object.values(contents(chat.path("")))).toEqual(["0 a", "0 b"]);
});

test("a chat of format 1 rewinds its edits, in the folder that is open now and with the file's own first bytes", async () => {
  const { host } = await startChat({ files: { "a.ts": "\uFEFFtwo\r\n", "new.ts": "x" } });
  const folder = chatFolder(host.home, "old");
  const [one, two, made] = ["one\r\n", "two\r\n", "x"].map((text) => new Blobs(join(folder, "blobs")).put(text));
  const origin = tempFolder();
  const entries = [
    { type: "chat", format: 1, workspace: origin, system: "", tools: [] },
    { type: "user", origin: "prompt", text: "Go." },
    { type: "change", path: join(origin, "a.ts"), before: one, after: two },
    { type: "change", path: join(origin, "new.ts"), after: made },
  ];
  const lines = entries.map(({ type, ...rest }, at) => `${JSON.stringify({ id: at + 1, type, at, ...rest })}\n`);
  writeFileSync(join(folder, "journal.jsonl"), lines.join(""));
  const chat = await Chat.open(host, "old");
  onTestFinished(() => chat.close());
  expect(await rewind({ chat })).toMatchObject({ restored: ["a.ts", "new.ts"] });
  expect(readFileSync(join(host.workspace.root, "a.ts"), "utf8")).toBe("\uFEFFone\r\n");
  expect(chat.changes.files()).toEqual([]);
  await chat.changes.undo();
  expect(chat.changes.files()).toHaveLength(2);
});

test("storage grows with the changes, and goes with the chat", async () => {
  const text = numbered(20_000, (n) => `line ${n}: ${Math.sin(n)} ${Math.cos(n)}`);
  const chat = await startChat({ files: { big: text } });
  const edits = Array.from({ length: 30 }, (_, n) => edit("big", `line ${(n + 1) * 600}:`, `changed ${n}:`));
  await chat.turn("Go.", run("echo"), ...edits);
  expect(chat.read("big")).toContain("changed 29:");
  expect(sizeOf(chat.host.home)).toBeLessThan(3 * text.length);
  await rewind(chat);
  expect(chat.read("big") === text).toBe(true);
  await chat.chat.close();
  await deleteChat(chat.host.home, chat.chat.id);
  expect(contents(chat.host.home)).toEqual({});
});
