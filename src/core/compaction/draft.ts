import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { is } from "../context/items";
import type { Meter } from "../context/meter";
import type { CompactionEntry, Trigger } from "../journal/entries";
import { composeWindow } from "./compose/compose";
import { gatherMaterial, type Sources, skillsInUse } from "./compose/gather";
import { memoryBefore } from "./memory/corrections";
import { summaryWithMemory } from "./memory/items";
import { quotableIn } from "./memory/quotations";
import { updateMemory } from "./memory/update";
import type { Plan } from "./plan";
import { steeringFor } from "./summary/instruction";
import type { ParsedSummary } from "./summary/parse";
import { type Send, Summariser, type Watcher } from "./summary/summariser";

/** A compaction that is ready but for its sizes, which are taken when it is applied. */
export type Draft = Omit<CompactionEntry, "tokensBefore" | "tokensAfter">;

export interface Cause {
  trigger: Trigger;
  focus?: string;
}

export class HookBlock extends PlainError {}

const hookTrigger = ({ trigger }: Cause) => (trigger === "manual" || trigger === "resume" ? "manual" : "auto");

/** Makes the drafts of compactions, and runs the project's hooks around them. It changes nothing but the bill. */
export class Drafter {
  constructor(
    private readonly meter: Meter,
    private readonly sources: Sources,
    private readonly send: Send,
  ) {}

  async summarise(plan: Plan, cause: Cause, watcher: Watcher): Promise<Draft> {
    const summariser = new Summariser(this.meter, this.send, plan, watcher);
    const [blocked, rules] = await Promise.all([
      this.blockedByHook(watcher.signal, cause),
      this.sources.project.rules(),
    ]);
    if (blocked) throw new HookBlock(blocked);
    const summary = await summariser.write(steeringFor(this.meter, plan, cause.focus, rules.compactInstructions));
    const { read, cost, separateModel } = summariser;
    const asOf = read.reduce((last, { entry }) => Math.max(last, entry.id), 0);
    return { ...(await this.#draft(plan, cause, summary, asOf, watcher.signal)), cost, separateModel };
  }

  /** Without a model: the previous summary stays. With no `signal` it is a preview, which runs and starts nothing. */
  async fallback(plan: Plan, trigger: Trigger, failure: string, signal?: AbortSignal): Promise<Draft> {
    const earlier = plan.absorbed.map(({ entry }) => entry);
    const summary = {
      body: earlier
        .map((entry) => entry.summary)
        .join("\n\n")
        .trim(),
      items: [],
      retired: [],
    };
    return { ...(await this.#draft(plan, { trigger }, summary, earlier.at(-1)?.asOf ?? 0, signal)), failure };
  }

  /** The message of the hooks that block a compaction, if any do. */
  blockedByHook(signal: AbortSignal, cause: Cause = { trigger: "auto" }): Promise<string | undefined> {
    return this.sources.project.preCompact(hookTrigger(cause), cause.focus, signal);
  }

  announce(entry: CompactionEntry): Promise<void> {
    return this.sources.project.postCompact(hookTrigger(entry), summaryWithMemory(entry), new AbortController().signal);
  }

  async #draft(plan: Plan, cause: Cause, written: ParsedSummary, asOf: number, signal?: AbortSignal): Promise<Draft> {
    const { state } = this.meter;
    const { from, through, covered } = plan;
    const memory = await updateMemory(memoryBefore(state, plan), written, quotableIn(state, plan.shown));
    const summary = await maskSecrets(written.body);
    const material = await gatherMaterial(this.meter, this.sources, plan, memory.carried, signal);
    const { parts, report } = composeWindow({ ...material, summary, asOf }, this.meter.budgets());
    const [replies, results] = [covered.filter(is("assistant")).length, covered.filter(is("result")).length];
    report.dropped.unshift(
      t("{0} replies and {1} tool results left the context; recall still finds them.", replies, results),
    );
    if (summary !== written.body) report.dropped.push(t("A secret was masked."));
    const skills = skillsInUse(plan);
    return { type: "compaction", ...cause, from, through, asOf, summary, ...memory, skills, parts, report, cost: 0 };
  }
}

type Range = Pick<Draft, "from" | "through">;

/** A compaction can take the place of another only if it covers all of that one. */
const cutsThrough = (next: Range, other: Range): boolean =>
  next.from <= other.through && other.from <= next.through && (next.from > other.from || next.through < other.through);

/** The draft with its sizes, if no other compaction has overtaken it, and it makes the context smaller or is a redo. */
export function sized(meter: Meter, draft: Draft, redoes = false): CompactionEntry | undefined {
  const { state } = meter;
  if (state.window.compactions.some(({ entry }) => cutsThrough(draft, entry))) return undefined;
  const entry = { ...draft, tokensBefore: meter.tokens(), tokensAfter: 0 };
  const after = state.windowWith(entry);
  return redoes || after.tokens < state.window.tokens ? { ...entry, tokensAfter: meter.tokens(after) } : undefined;
}
