import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chatFolder, chatIds } from "../../src/core/journal/folders";
import { JOURNAL_FILE } from "../../src/core/journal/journal";
import { Cli, type CliPlace } from "../support/cli";
import { call, type FakeApi, type FakeReply, say, startFakeApi, summary, together } from "../support/fake-api";
import { assertWholeBlobs, seeded, storedEntries, withScratch } from "./scratch";

const KILLS_A_CHAT = 10;
/** Each kill is aimed at one of these in turn, and comes a random time after it. */
const AIMS = ["any moment", "file write", "command", "summary", "journal write"] as const;
const FLAGS = ["--json", "--permission-mode", "auto"];
const FILLER = "a line of the large file, which is long enough to take a while to write\n".repeat(20_000);

/** What the kills turned out to have interrupted, judged from the files that they left. */
export type CrashCounts = Record<"kills" | "prompts" | "commands" | "midWrite" | "midTool" | "midSummary", number>;

export async function crashes(cliPath: string, kills: number, seed: number): Promise<CrashCounts> {
  const counts = { kills: 0, prompts: 0, commands: 0, midWrite: 0, midTool: 0, midSummary: 0 };
  const random = seeded(seed);
  while (counts.kills < kills) {
    const api = await startFakeApi({ contextTokens: 20_000 });
    await withScratch(async ({ root, home, workspace }) => {
      const victim = new Victim({ path: cliPath, home, workspace, url: api.url }, api, random);
      for (let left = Math.min(KILLS_A_CHAT, kills - counts.kills); left > 0; left--) {
        await victim.runUntilKilled(AIMS[counts.kills++ % AIMS.length] ?? "any moment");
        victim.countInterruptions(counts);
        victim.checkFiles();
        await victim.checkReopening(join(root, "copy"));
      }
      counts.prompts += victim.accepted.size;
      counts.commands += victim.commandsRun().length;
    }).finally(() => api.close());
  }
  return counts;
}

/** One chat and its workspace, worked on by one doomed process after another. */
class Victim {
  readonly accepted = new Set<string>();
  #serial = 0;
  #lastId = 0;

  constructor(
    readonly place: CliPlace,
    readonly api: FakeApi,
    readonly random: (limit: number) => number,
  ) {
    writeFileSync(this.#file("large.txt"), `version 0.\n${FILLER}`);
    writeFileSync(this.#file("ran.log"), "");
  }

  async runUntilKilled(aim: (typeof AIMS)[number]): Promise<void> {
    const id = this.#chatId();
    const cli = new Cli(this.place, id ? [...FLAGS, "--resume", id] : FLAGS);
    const kill = () => cli.child.kill("SIGKILL");
    const killWithin = (ms: number) => setTimeout(kill, this.random(ms)).unref();
    const isDraft = (name: string) => !["large.txt", "ran.log"].includes(name) && !name.includes("NOTES");
    const watchers = [
      watch(this.place.workspace, (_event, name) => {
        if (aim === "file write" && isDraft(String(name))) kill();
        if (aim === "command" && name === "ran.log") killWithin(30);
      }),
      id && aim === "journal write" && watch(chatFolder(this.place.home, id), () => this.random(12) === 0 && kill()),
    ];
    if (aim === "any moment" || (aim === "journal write" && !id)) killWithin(1500);
    this.api.options.reply = ({ kind, text }) => {
      for (const [prompt] of text.matchAll(/prompt-\d+\./g)) this.accepted.add(prompt);
      if (kind !== "summary") return this.#step();
      if (aim === "summary") killWithin(60);
      return { ...summary(), stall: new Promise((resume) => setTimeout(resume, 40)) };
    };
    for (let count = 0; count < 200; count++) cli.write(`prompt-${++this.#serial}.`);
    const { code } = await cli.finish();
    for (const watcher of watchers) if (watcher) watcher.close();
    assert.equal(code, null, `The process ended before a kill at: ${aim}. ${cli.stderr}`);
    assert.deepEqual(
      cli.events("turn_end").flatMap(({ error }) => error ?? []),
      [],
    );
    for (const { row } of cli.events("row")) if (row.kind === "user") this.accepted.add(row.text);
  }

  countInterruptions(counts: CrashCounts): void {
    const drafts = readdirSync(this.place.workspace).filter((name) => name.endsWith(".tmp"));
    for (const name of drafts) rmSync(this.#file(name));
    if (drafts.length > 0) counts.midWrite++;
    const id = this.#chatId();
    const all = id ? storedEntries(chatFolder(this.place.home, id)) : [];
    const entries = all.filter((entry) => entry.id > this.#lastId);
    this.#lastId = all.at(-1)?.id ?? 0;
    const step = entries.findLast(({ type }) => type === "assistant" || type === "result");
    if (step?.type === "assistant" && step.content.some(({ type }) => type === "tool_use")) counts.midTool++;
    const last = entries.findLast(({ type }) => type === "summarising" || type === "compaction");
    if (last?.type === "summarising" && last.state === "begun") counts.midSummary++;
  }

  checkFiles(): void {
    const large = readFileSync(this.#file("large.txt"), "utf8");
    assert.ok(large.replace(/^version \d+\.\n/, "") === FILLER, "large.txt is half-written");
    if (existsSync(this.#file("NOTES.md"))) {
      const notes = readFileSync(this.#file("NOTES.md"), "utf8").split("\n");
      assert.ok(
        notes.some((line) => line.startsWith("- ")),
        "NOTES.md has lost its notes",
      );
      for (const line of notes) assert.match(line, /^(#+ [\w ]+|- Note \d+ is whole\.|)$/);
    }
    assertWholeBlobs(this.place.home);
    assert.deepEqual(this.commandsRun(), [...new Set(this.commandsRun())], "A command ran twice");
  }

  /** Reopens a copy, so that the next process also meets the chat as the kill left it. */
  async checkReopening(home: string): Promise<void> {
    const id = this.#chatId();
    if (!id) return assert.equal(this.accepted.size, 0, "A prompt was accepted, but there is no chat");
    rmSync(home, { recursive: true, force: true });
    cpSync(this.place.home, home, { recursive: true });
    this.api.options.reply = undefined;
    const cli = new Cli({ ...this.place, home }, [...FLAGS, "--resume", id]);
    cli.write("Go on.");
    await cli.finish();
    assert.deepEqual(cli.events("turn_end"), [{ type: "turn_end" }], cli.stderr);
    assert.deepEqual(this.api.refusals(), []);
    assert.ok(this.api.requests.splice(0).some(({ kind, text }) => kind === "step" && text.includes("Go on.")));

    const entries = storedEntries(chatFolder(home, id));
    const prompts = entries.flatMap((entry) => (entry.type === "user" ? entry.text : []));
    for (const prompt of this.accepted) assert.equal(prompts.filter((each) => each === prompt).length, 1, prompt);
    const blocks = entries.flatMap((entry) => (entry.type === "assistant" ? entry.content : []));
    const calls = blocks.flatMap((block) => (block.type === "tool_use" ? block.id : []));
    const answered = entries.flatMap((entry) => (entry.type === "result" ? entry.callId : []));
    assert.deepEqual(answered, calls, "Each call has exactly one result");
    this.checkFiles();
  }

  commandsRun(): string[] {
    return readFileSync(this.#file("ran.log"), "utf8").split("\n").filter(Boolean);
  }

  /** The model talks enough for clearing alone not to do, so that there are summaries. */
  #step(): FakeReply {
    const n = ++this.#serial;
    const [version] = readFileSync(this.#file("large.txt"), "utf8").split("\n", 1);
    const actions = [
      call("edit_file", { path: "large.txt", old_text: version, new_text: `version ${n}.` }),
      call("run_command", { command: `echo ${n} >> ran.log; sleep 0.02; seq ${n} ${n + 4000}` }),
      call("notes", { action: "add", section: "decisions", text: `Note ${n} is whole.` }),
      call("read_file", { path: "large.txt", limit: 10 }),
      say("That part is done."),
    ];
    return together(
      say(`Step ${n}: ${"thinking aloud at some length. ".repeat(100)}`),
      actions[this.random(5)] as FakeReply,
    );
  }

  #chatId(): string | undefined {
    const { home } = this.place;
    return chatIds(home).find((id) => existsSync(join(chatFolder(home, id), JOURNAL_FILE)));
  }

  #file(name: string): string {
    return join(this.place.workspace, name);
  }
}
