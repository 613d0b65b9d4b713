import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import type { Host } from "../../../src/core/agent/host";
import { PlainError } from "../../../src/core/base/errors";
import { DEFAULT_SETTINGS } from "../../../src/core/base/settings";
import { Chat } from "../../../src/core/chat/chat";
import type { Prompt } from "../../../src/core/chat/view";
import { ModelError } from "../../../src/core/models/port";
import { allRows, testHost } from "../../support/chat";
import {
  call,
  cutCall,
  type FakeReply,
  hold,
  httpError,
  say,
  stopped,
  summary,
  together,
} from "../../support/fake-api";
import { TestClock } from "../../support/test-clock";
import { prose, read } from "../../support/work";
import { DirectModels } from "./direct-models";
import type { Operation, Step, SummaryKind } from "./operations";

const IMAGE = {
  kind: "image",
  label: "shot",
  mediaType: "image/png",
  width: 28,
  height: 28,
  base64: "iVBORw0KGgoAAAANSUhEUgAAABwAAAAc",
} as const;

/** In processor time, which does not pass while the machine sleeps or is busy with something else. */
const HUNG_MICROSECONDS = 20_000_000;

export const firstLine = ({ text }: { text: string }): string => text.split("\n")[0] ?? "";

/** Plays operations on a real chat. Whatever the user or the model says carries a mark of its own. */
export class Player {
  chat: Chat;
  readonly host: Host;
  readonly models = new DirectModels((kind) => (kind === "summary" ? this.#summary() : this.#step()));
  /** Prompts that were accepted, and not taken back. */
  readonly prompts = new Set<string>();
  readonly failures: string[] = [];
  readonly #clock = new TestClock();
  readonly #steps: (Step | "hold")[] = [];
  readonly #held = { step: [] as (() => void)[], summary: [] as (() => void)[] };
  /** By its entry, the prompts that each rewind took out or brought back. */
  readonly #toggled = new Map<number | undefined, string[]>();
  #marks = 0;

  constructor(
    root: string,
    home: string,
    private readonly summaries: SummaryKind[],
  ) {
    this.host = testHost(
      root,
      { ...DEFAULT_SETTINGS, model: "small", permissionMode: "edits", sandbox: false },
      {
        home,
        clock: this.#clock,
        models: this.models,
        ask: async (ask) =>
          ask.kind === "command" && ask.command.startsWith("echo")
            ? { accepted: true }
            : { accepted: ask.kind === "question", text: this.#mark("user") },
        // Only an error that is not meant for the user is logged with its stack.
        log: (line) => line.includes("    at ") && this.failures.push(line),
      },
    );
    this.chat = Chat.create(this.host);
  }

  async play(operation: Operation): Promise<void> {
    try {
      await this.#do(operation);
    } catch (error) {
      if (!(error instanceof PlainError || error instanceof ModelError)) throw error;
    }
    await this.#quiet();
  }

  /** Lets every reply that was held back arrive. */
  async finish(): Promise<void> {
    while (this.#held.step.length + this.#held.summary.length > 0) {
      this.#release("step");
      this.#release("summary");
      await this.#quiet();
    }
  }

  async reload(): Promise<void> {
    await this.chat.close();
    await this.#reopen();
  }

  get folder(): string {
    return join(this.host.home, "chats", this.chat.id);
  }

  async #reopen(): Promise<void> {
    this.#forgetScript();
    this.chat = await Chat.open(this.host, this.chat.id).catch(() => Chat.create(this.host));
    await this.chat.refresh();
  }

  async #do(operation: Operation): Promise<unknown> {
    const { chat } = this;
    const { memory, changes } = chat;
    if (operation.do === "turn") {
      const mark = this.#mark("user");
      const prompt: Prompt = { text: operation.prompt === "paste" ? `${mark}\n${prose("paste", 3000)}` : mark };
      this.#steps.push(...operation.steps, ...(operation.hold ? (["hold"] as const) : []));
      await chat.send(operation.prompt === "image" ? { ...prompt, attachments: [IMAGE] } : prompt);
      return this.prompts.add(mark);
    }
    const among = <Value>(values: Value[]) => values[operation.pick % values.length];
    const rows = allRows(chat);
    const card = among(rows.filter((row) => row.kind === "card").filter(({ state }) => state === "in-force"));
    const [prompt, queued, cardId] = [among(changes.prompts())?.id ?? 0, among(chat.status().queue), card?.id ?? 0];
    const inBackground = (work: Promise<unknown>) => void work.catch((error) => this.failures.push(String(error)));
    const actions: Record<typeof operation.do, () => unknown> = {
      compact: () => inBackground(memory.compact()),
      from: () => inBackground(memory.compact({ from: prompt })),
      upTo: () => inBackground(memory.compact({ upTo: prompt })),
      redo: () => inBackground(memory.redo(cardId, "focus")),
      finishSummary: () => this.#release("summary"),
      cancel: () => memory.cancel(),
      clearOutput: () => memory.clearOutput(),
      undo: () => memory.undo(cardId),
      edit: () => memory.editSummary(cardId, `Edited.\n${memory.summaryText(cardId)}`),
      add: () => memory.add(among(["I", "D"] as const) ?? "D", this.#mark("item")),
      reword: () => memory.reword(among(memory.items())?.id ?? "", this.#mark("item")),
      retire: () => memory.retire(among(memory.items())?.id ?? ""),
      pin: () => memory.pin(among(rows)?.id ?? 0, true),
      unpin: () => memory.pin(among(chat.status().pins)?.id ?? 0, false),
      rewind: () => this.#rewind(prompt),
      restore: () => changes.rewind(prompt, { conversation: false, code: true, overwrite: true }),
      revert: () => changes.revert(among(changes.files())?.path ?? "", true),
      undoRewind: () => this.#undoRewind(),
      unqueue: () => this.prompts.delete(firstLine(chat.unqueue(queued?.id ?? 0))),
      model: () => chat.choose({ model: among(["small", "large"]) }),
      mode: () => chat.choose({ mode: among(["plan", "edits"] as const) }),
      release: () => this.#release("step"),
      stop: () => {
        chat.stop();
        this.#forgetScript();
      },
      resume: () => void chat.resume().catch(() => {}),
      idle: () => this.#clock.advance(3_600_000),
      reload: () => this.reload(),
      crash: () => this.#crash(),
    };
    return actions[operation.do]();
  }

  async #rewind(id: number): Promise<void> {
    const later = this.chat.changes.prompts().filter((prompt) => prompt.id >= id);
    const result = await this.chat.changes.rewind(id, { conversation: true, code: true, overwrite: true });
    this.#toggle(later.map(firstLine).filter((mark) => this.prompts.has(mark)));
    // What was queued is handed back with the prompt.
    for (const line of ("prompt" in result && result.prompt?.text.split("\n")) || []) this.prompts.delete(line);
  }

  async #undoRewind(): Promise<void> {
    const marks = this.#toggled.get(this.chat.changes.undoable()) ?? [];
    await this.chat.changes.undo({ overwrite: true });
    this.#toggle(marks);
  }

  #toggle(marks: string[]): void {
    for (const mark of marks) if (!this.prompts.delete(mark)) this.prompts.add(mark);
    this.#toggled.set(this.chat.changes.undoable(), marks);
    this.#forgetScript();
  }

  /** Reopens the chat from what was on disk while it still ran. */
  async #crash(): Promise<void> {
    if (allRows(this.chat).length === 0) return;
    const copy = `${this.folder}-copy`;
    cpSync(this.folder, copy, { recursive: true, filter: (path) => !path.endsWith("lock") });
    await this.chat.close();
    rmSync(this.folder, { recursive: true });
    cpSync(copy, this.folder, { recursive: true });
    rmSync(copy, { recursive: true });
    await this.#reopen();
  }

  /** Until the chat has finished, or waits only for replies that are held back. */
  async #quiet(): Promise<void> {
    const begun = process.cpuUsage();
    for (let calm = 0; calm < 2;) {
      await tick();
      const { activity, summarising } = this.chat.status();
      if (process.cpuUsage(begun).user > HUNG_MICROSECONDS) throw new Error(`The chat hangs while ${activity}.`);
      const summaryRests = !summarising || this.#held.summary.length > 0;
      const waitsForSummary = this.#held.summary.length > 0 && (summarising || this.#subagentWaits());
      calm = this.#held.step.length > 0 || (summaryRests && (activity === "idle" || waitsForSummary)) ? calm + 1 : 0;
    }
  }

  #subagentWaits(): boolean {
    const running = this.chat.rows().rows.flatMap((row) => (row.kind === "tool" && !row.id && row.agent) || []);
    return running.some((agent) => this.chat.agentRows(agent).status.activity === "waiting");
  }

  #forgetScript(): void {
    this.#steps.length = 0;
    this.#release("step");
  }

  #release(kind: "step" | "summary"): void {
    for (const release of this.#held[kind].splice(0)) release();
  }

  #later(kind: "step" | "summary", reply: FakeReply): Promise<FakeReply> {
    const held = hold();
    this.#held[kind].push(() => held.release(reply));
    return held.reply;
  }

  #mark(who: string): string {
    return `${who}_${++this.#marks}_mark`;
  }

  #step(): Promise<FakeReply> | FakeReply {
    const said = (tokens: number, ...calls: FakeReply[]) =>
      together(say(`${this.#mark("model")} ${prose("talk", tokens)}`), ...calls);
    const replies: Record<Step | "hold" | "end", () => Promise<FakeReply> | FakeReply> = {
      talk: () => said(600, read("small.txt")),
      read: () => read("large.txt"),
      parallel: () => said(10, read("large.txt"), read("missing.txt"), read("small.txt")),
      edit: () => call("write_file", { path: "out.txt", content: `${this.#mark("file")}\n${prose("file", 100)}` }),
      command: () => call("run_command", { command: `echo ${this.#mark("file")} > made.txt` }),
      note: () => call("notes", { action: "add", section: "next", text: this.#mark("note") }),
      refused: () => together(read("small.txt"), call("run_command", { command: "touch x" }), read("large.txt")),
      question: () => call("ask_user", { question: "Which?" }),
      agent: () => call("agent", { task: "Look." }),
      cut: () => cutCall("write_file", '{"path":'),
      empty: () => stopped("end_turn"),
      500: () => httpError(500),
      400: () => httpError(400, "no"),
      hold: () => this.#later("step", said(300, read("small.txt"))),
      end: () => said(10),
    };
    return replies[this.#steps.shift() ?? "end"]();
  }

  #summary(): Promise<FakeReply> | FakeReply {
    const good = summary({ goal: "Go.", current: "On.", decisions: [this.#mark("decision")] });
    const kind = this.summaries.shift() ?? "good";
    if (kind === "slow") return this.#later("summary", good);
    return { good, blank: say(""), tool: read("small.txt"), 500: httpError(500) }[kind];
  }
}
