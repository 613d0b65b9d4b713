import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, countTokens, type FakeReply, type FakeRequest, say, think, together } from "../../test/support/fake-api";
import { type Dialect, dialectOf, offers } from "./dialects";
import { Summariser } from "./summariser";
import type { Call, Fact, Step, Task, Turn } from "./task";

const MAX_LOOKUP_TOKENS = 4000;
/** Read on each side of the lines to be edited. */
const MARGIN_LINES = 40;

export interface Played {
  request: FakeRequest;
  /** `extra`: a step that the task does not have. */
  action: Call["tool"] | "extra" | "end";
}

/** `checked`: the lines that it edits have been looked for in the context. `repeated`: it was turned down once. */
type Queued = Step & { extra?: boolean; checked?: boolean; repeated?: boolean };

const extraRead = (call: Omit<Extract<Call, { tool: "read" }>, "tool">): Queued => ({
  call: { tool: "read", ...call },
  say: "I need to see that part.",
  think: "",
  facts: [],
  extra: true,
});

/**
 * Plays the task's steps through whichever tools an agent offers. Like a real model, it takes extra steps when a read
 * was cut short, when the lines to edit have left the context, or when a change was turned down.
 */
export class ScriptedModel {
  readonly played: Played[] = [];
  /** `unseen`: commands whose failing line or last line never arrived. `lost`: changes turned down twice. */
  readonly faults = { unseen: 0, lost: 0 };
  /** The tokens of each kind of call and its result, as the agent sent them on. Extra steps do not count. */
  readonly tokens = { read: 0, edit: 0, write: 0, run: 0, talk: 0 };
  /** The tokens that commands printed, and those of their results. */
  readonly output = { printed: 0, sent: 0 };
  /** From the quiz: the facts in the final context, and those that one tool call found besides. */
  held: Fact[] | undefined;
  readonly found: Fact[] = [];

  readonly #summariser: Summariser;
  #queue: Queued[] = [];
  #answer = "";
  #last: Queued | undefined;
  #quiz: { missing: Fact[]; asked?: Fact; transcript?: string } | undefined;

  constructor(
    private readonly task: Task,
    private readonly workspace: string,
  ) {
    this.#summariser = new Summariser(task);
  }

  get pending(): number {
    return this.#queue.length;
  }

  begin({ prompt, steps, answer }: Turn): void {
    [this.#queue, this.#answer] = [steps.map((step) => ({ ...step })), answer];
    this.tokens.talk += countTokens(`${prompt} ${answer}`);
  }

  beginQuiz(): void {
    this.#quiz = { missing: [] };
  }

  reply(request: FakeRequest): FakeReply {
    const tools = dialectOf(request.body);
    if (request.kind === "summary") return this.#summariser.reply(request);
    if (!tools) return say("Long task");
    return this.#quiz ? this.#lookUp(request, tools, this.#quiz) : this.#step(request, tools);
  }

  #step(request: FakeRequest, tools: Dialect): FakeReply {
    if (this.#last) this.#queue.unshift(...this.#followUp(this.#last, request));
    this.#last = undefined;
    this.#queue.unshift(...this.#lookFirst(this.#queue[0], request));
    const [step] = this.#queue;
    this.played.push({ request, action: step?.extra ? "extra" : (step?.call.tool ?? "end") });
    if (!step) return say(this.#answer);
    const { thinking } = request.body;
    const thought = step.think ? [(thinking && thinking.type !== "disabled" ? think : say)(step.think)] : [];
    const use = this.#use(step.call, tools);
    const delivered = () => {
      this.#last = this.#queue.shift();
      if (step.extra) return;
      this.tokens.talk += countTokens(`${step.think} ${step.say}`);
      this.tokens[step.call.tool] += countTokens(JSON.stringify(use.content[0]?.input));
    };
    return { ...together(...thought, say(step.say), use), delivered };
  }

  #use(call: Call, tools: Dialect): FakeReply {
    if (call.tool === "run") return tools.run(call.command);
    const path = join(this.workspace, call.path);
    if (call.tool === "read") return tools.read(path, call.range);
    return call.tool === "edit" ? tools.edit(path, call.before, call.after) : tools.write(path, call.content);
  }

  #onDisk(path: string): string {
    return existsSync(join(this.workspace, path)) ? readFileSync(join(this.workspace, path), "utf8") : "";
  }

  #lookFirst(step: Queued | undefined, request: FakeRequest): Queued[] {
    if (step?.call.tool !== "edit" || step.checked) return [];
    step.checked = true;
    const { path, before } = step.call;
    const lines = before.split("\n");
    if (request.text.includes(lines[0] ?? "")) return [];
    const first =
      this.#onDisk(path)
        .split("\n")
        .indexOf(lines[0] ?? "") + 1;
    return [
      extraRead({ path, range: { offset: Math.max(1, first - MARGIN_LINES), limit: lines.length + 2 * MARGIN_LINES } }),
    ];
  }

  /** The extra steps that the outcome of `step` calls for. */
  #followUp(step: Queued, request: FakeRequest): Queued[] {
    const { call } = step;
    const result = request.results.join("\n");
    const shown = (line: string) => result.includes(line) || request.text.includes(line);
    if (!step.extra) this.tokens[call.tool] += countTokens(result);
    if (call.tool === "run") {
      this.output.printed += countTokens(call.output);
      this.output.sent += countTokens(result);
      if (!call.needed.every(shown)) this.faults.unseen++;
      return [];
    }
    const text = this.#onDisk(call.path);
    if (call.tool === "read") {
      const { offset = 1, limit = Infinity } = call.range ?? {};
      const lines = text.split("\n").slice(offset - 1, offset - 1 + limit);
      const cut = lines.findIndex((line) => !shown(line.trim()));
      // A read of which nothing arrived is not repeated for ever.
      if (cut < 0 || (cut === 0 && step.extra)) return [];
      return [extraRead({ path: call.path, range: { offset: offset + cut, limit: lines.length - cut } })];
    }
    if (text.includes(call.tool === "edit" ? call.after : call.content)) return [];
    if (!step.repeated) return [extraRead({ path: call.path }), { ...step, extra: true, repeated: true }];
    this.faults.lost++;
    return [];
  }

  /** Notes what the context still holds, then spends one tool call on each fact that it lacks. */
  #lookUp(
    request: FakeRequest,
    tools: Dialect,
    quiz: { missing: Fact[]; asked?: Fact; transcript?: string },
  ): FakeReply {
    const recalls = offers(request.body, "recall");
    if (!this.held) {
      const held = this.task.facts.filter(({ value }) => request.text.includes(value));
      this.held = held;
      quiz.transcript = request.text.match(/\/\S+\.jsonl/)?.[0];
      if (recalls || quiz.transcript) quiz.missing = this.task.facts.filter((fact) => !held.includes(fact));
    }
    const { asked } = quiz;
    const answers = (text: string) => asked && text.includes(asked.value) && countTokens(text) <= MAX_LOOKUP_TOKENS;
    if (asked && request.results.some(answers)) this.found.push(asked);
    quiz.asked = quiz.missing.shift();
    if (!quiz.asked) return say("All done.");
    const { topic } = quiz.asked;
    return recalls
      ? call("recall", { query: topic })
      : tools.run(`grep -oh '.\\{0,40\\}${topic}.\\{0,80\\}' ${quiz.transcript} | head -5`);
  }
}
