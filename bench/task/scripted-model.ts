import { join } from "node:path";
import { call, countTokens, type FakeReply, type FakeRequest, say, think, together } from "../../test/support/fake-api";
import { type Dialect, dialectOf, offers } from "./dialects";
import { chance } from "./random";
import type { Fact, FactKind, Step, Task, Turn } from "./task";

/** The chance that one summary carries a fact it can see. An assumption, the same for every agent. */
const SURVIVAL: Record<FactKind, number> = { rule: 0.8, decision: 0.8, edit: 0.8, detail: 0.2 };
const SUMMARY_WORDS = 2000;
const MAX_LOOKUP_TOKENS = 4000;

export interface Played {
  request: FakeRequest;
  action: Step["action"] | "reread" | "end";
}

/**
 * Plays the task's steps through whichever tools an agent offers, reads a file again when the part it needs has left
 * the context, and writes summaries that lose facts at a fixed rate.
 */
export class ScriptedModel {
  readonly played: Played[] = [];
  /** Commands whose failing line or last line was missing from the next request. */
  unseen = 0;
  /** From the quiz: the facts in the final context, and those that one tool call found besides. */
  held: Fact[] | undefined;
  readonly found: Fact[] = [];

  readonly #told = new Set<Fact>();
  #queue: Step[] = [];
  #rereads = 0;
  #expected: string[] = [];
  #summaries = 0;
  #quiz: { missing: Fact[]; asked?: Fact; transcript?: string } | undefined;

  constructor(private readonly task: Task) {}

  get pending(): number {
    return this.#queue.length;
  }

  begin(turn: Turn): void {
    this.#queue = [...turn.steps];
    for (const fact of turn.facts) this.#told.add(fact);
  }

  beginQuiz(): void {
    this.#quiz = { missing: [] };
  }

  reply(request: FakeRequest): FakeReply {
    const tools = dialectOf(request.body);
    if (request.kind === "summary") return this.#summary(request, tools !== undefined);
    if (!tools) return say("Long task");
    return this.#quiz ? this.#lookUp(request, tools, this.#quiz) : this.#step(request, tools);
  }

  #summary({ text: context }: FakeRequest, tagged: boolean): FakeReply {
    const n = ++this.#summaries;
    const kept = this.task.facts.filter(
      (fact) =>
        this.#told.has(fact) &&
        chance(this.task.seed, n, fact.value) < SURVIVAL[fact.kind] &&
        context.includes(fact.value),
    );
    const list = (kind: FactKind) => kept.filter((fact) => fact.kind === kind).map(({ line }) => `- ${line}`);
    const text = Object.entries({
      Goal: [`SUMMARY-${n}`, ...list("rule")],
      Decisions: list("decision"),
      "Open problems": list("detail"),
      Files: list("edit"),
      "Current work": [this.task.prose(SUMMARY_WORDS)],
      "Next steps": ["- Carry on."],
    })
      .map(([heading, lines]) => [`## ${heading}`, ...lines].join("\n"))
      .join("\n\n");
    return say(tagged ? `<summary>\n${text}\n</summary>` : text);
  }

  #step(request: FakeRequest, tools: Dialect): FakeReply {
    if (this.#expected.splice(0).some((text) => !request.text.includes(text))) this.unseen++;
    const [step] = this.#queue;
    if (!step) {
      this.played.push({ request, action: "end" });
      return say("That part is done.");
    }
    const { thinking } = request.body;
    const thought = (thinking && thinking.type !== "disabled" ? think : say)(step.think);
    const absolute = ({ path }: { path: string }) => join(this.task.workspace, path);
    const { needs } = step;
    if (needs && this.#rereads < 2 && !request.text.includes(needs.witness)) {
      this.played.push({ request, action: "reread" });
      const again = this.#rereads
        ? tools.run(`grep -C 30 ${needs.witness} ${needs.path}`)
        : tools.read(absolute(needs));
      return { ...together(thought, say("I need that file again."), again), delivered: () => this.#rereads++ };
    }
    this.played.push({ request, action: step.action });
    const use =
      step.action === "read"
        ? tools.read(absolute(step.file))
        : step.action === "edit"
          ? tools.edit(absolute(step.file), step.before, step.after)
          : tools.run(step.command);
    return { ...together(thought, say(step.say), use), delivered: () => this.#done(step) };
  }

  #done(step: Step): void {
    this.#queue.shift();
    this.#rereads = 0;
    const details = step.facts.filter(({ kind }) => kind === "detail").map(({ value }) => value);
    if (step.action === "run") this.#expected = [step.witness, ...details];
    for (const fact of step.facts) this.#told.add(fact);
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
