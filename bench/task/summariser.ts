import { type FakeReply, type FakeRequest, say } from "../../test/support/fake-api";
import { dialectOf } from "./dialects";
import { chance } from "./random";
import type { Fact, FactKind, Task } from "./task";

/** Assumptions, the same for every agent: the chance that a fact gets into a summary at all, */
const NOTICED: Record<FactKind, number> = { rule: 0.8, decision: 0.8, edit: 0.8, detail: 0.2 };
/** that a later summary loses it again, */
const LOST = 0.05;
/** and that a rule is put in other words than the user's. */
const REWORDED = 0.1;
const SUMMARY_WORDS = 2000;

/** Writes summaries that lose facts at fixed rates. */
export class Summariser {
  #count = 0;
  readonly #noted = new Set<Fact>();
  readonly #lost = new Set<Fact>();

  constructor(private readonly task: Task) {}

  reply({ text: context, lastText, body }: FakeRequest): FakeReply {
    const { seed, facts, prose } = this.task;
    const n = ++this.#count;
    const noticed = (fact: Fact) => chance(seed, "noticed", fact.value) < NOTICED[fact.kind];
    const seen = facts.filter((fact) => noticed(fact) && !this.#lost.has(fact) && context.includes(fact.value));
    const lost = seen.filter((fact) => this.#noted.has(fact) && chance(seed, n, fact.value) < LOST);
    const kept = seen.filter((fact) => !lost.includes(fact));
    for (const fact of lost) this.#lost.add(fact);
    for (const fact of kept) this.#noted.add(fact);

    // Where items have ids, they stay until they are retired. So a loss is played as a mistaken retirement.
    const hasIds = /\bRetired\b/.test(lastText);
    const idOf = ({ value }: Fact) =>
      hasIds ? new RegExp(`^\\W*([IDP]\\d+)\\b.*${value}`, "m").exec(context)?.[1] : undefined;
    const quoted = (fact: Fact) =>
      `"${chance(seed, "reworded", fact.value) < REWORDED ? `Stick to ${fact.value} for the ${fact.topic}` : fact.line}"`;
    const list = (kind: FactKind, word = (fact: Fact) => fact.line) =>
      kept.filter((fact) => fact.kind === kind && !idOf(fact)).map((fact) => `- ${word(fact)}`);
    const text = Object.entries({
      Goal: [`SUMMARY-${n}`],
      Instructions: list("rule", quoted),
      Decisions: list("decision"),
      "Open problems": list("detail"),
      Retired: lost.flatMap((fact) => idOf(fact) ?? []).map((id) => `- ${id}: no longer applies`),
      Files: list("edit"),
      "Current work": [prose(SUMMARY_WORDS)],
      "Next steps": ["- Carry on."],
    })
      .map(([heading, lines]) => [`## ${heading}`, ...lines].join("\n"))
      .join("\n\n");
    return say(dialectOf(body) ? `<summary>\n${text}\n</summary>` : text);
  }
}
