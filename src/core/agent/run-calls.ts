import { messageOf, PlainError } from "../base/errors";
import { lineDiff } from "../base/line-diff";
import { excerpt, sum } from "../base/text";
import { estimateTokens, headWithin } from "../base/tokens";
import { recallHint } from "../context/markers";
import type { Meter } from "../context/meter";
import { interrupted } from "../context/window";
import type { ResultEntry } from "../journal/entries";
import type { ToolCall } from "../models/messages";
import { accepts } from "../models/port";
import { capOutput } from "../tools/cap-output";
import type { PreparedCall, Tool, ToolOutput } from "../tools/tool";
import { parseInput } from "../tools/tool-input";
import type { Workspace } from "../workspace/workspace";
import type { Gate } from "./gate";
import type { Live } from "./live";
import { SeenFiles } from "./seen-files";
import { StepBudget } from "./step-budget";

const MAX_AT_ONCE = 8;
const MAX_DIFF_LINES = 120;
const AFTER_FAILED_EDIT = "Not run: an edit before it was not made. Make the edit, then run this again.";

type Outcome = ToolOutput & { outcome?: ResultEntry["outcome"] };

interface RunnerParts {
  meter: Meter;
  workspace: Workspace;
  live: Live;
  gate: Gate;
}

/** What the calls of one reply share. */
interface Step {
  tools: Tool[];
  budget: StepBudget;
  signal: AbortSignal;
  editFailed: boolean;
}

class Refused extends Error {
  constructor(readonly refusal: { text: string; userWords?: string }) {
    super(refusal.text);
  }
}

const toolOf = (tools: Tool[], call: ToolCall) => tools.find(({ name }) => name === call.name);

/** A call's path, command or query in one line. Empty if its input is bad. */
export function targetOf(tools: Tool[], call: ToolCall, workspace: Workspace): string {
  const tool = toolOf(tools, call);
  try {
    return tool ? excerpt(tool.target(parseInput(tool, call.input), workspace), 80) : "";
  } catch {
    // The call itself reports bad input, or a path that cannot be resolved.
    return "";
  }
}

export class CallRunner {
  readonly #seen: SeenFiles;

  constructor(private readonly parts: RunnerParts) {
    this.#seen = new SeenFiles(parts.meter.state, parts.workspace);
  }

  /** Runs the calls of one reply, neighbouring read-only ones together, and stores a result for each. */
  async run(tools: Tool[], calls: ToolCall[], signal: AbortSignal): Promise<ResultEntry[]> {
    const step = { tools, signal, budget: new StepBudget(this.parts.meter.budgets(), calls.length), editFailed: false };
    const results: ResultEntry[] = [];
    while (results.length < calls.length) {
      const rest = calls.slice(results.length, results.length + MAX_AT_ONCE);
      const firstAlone = rest.findIndex((call) => !toolOf(tools, call)?.parallel);
      const group = firstAlone < 0 ? rest : rest.slice(0, Math.max(1, firstAlone));
      // All are awaited, so that none is still running when a failure to store one ends the turn.
      const settled = await Promise.allSettled(group.map((call) => this.#runCall(call, step)));
      for (const one of settled) {
        if (one.status === "rejected") throw one.reason;
        results.push(one.value);
      }
    }
    return results;
  }

  async #runCall(call: ToolCall, step: Step): Promise<ResultEntry> {
    const { meter, workspace, live, gate } = this.parts;
    const { state } = meter;
    const { tools, signal } = step;
    const target = targetOf(tools, call, workspace);
    const output = await this.#attempt(call, target, step).catch((error): Outcome => {
      if (error instanceof Refused) return refusedOutcome(error, target);
      return signal.aborted ? interrupted(call) : { text: messageOf(error), failed: true };
    });
    const outcome = output.outcome ?? (!output.failed ? "done" : signal.aborted ? "interrupted" : "failed");
    if (outcome !== "done" && toolOf(tools, call)?.edits?.(call.input ?? {})) step.editFailed = true;

    const { changed } = output;
    const diff = changed && (await lineDiff(changed.before ?? "", changed.after, MAX_DIFF_LINES));
    if (diff) diff.lines = state.redact(gate.redact(diff.lines.join("\n"))).split("\n");
    // First, because they must not be lost if the host dies before the result is stored.
    if (output.userWords?.trim())
      state.append({ type: "user", origin: outcome === "refused" ? "refusal" : "answer", text: output.userWords });

    const { text, full, facts } = this.#fitted(output, step.budget);
    const media = output.media?.map(({ bytes, ...about }) => ({
      ...about,
      blob: state.journal.blobs.put(bytes),
      bytes: bytes.length,
    }));
    return live.settle(liveKeyOf(call.id), () =>
      state.append<ResultEntry>({
        type: "result",
        callId: call.id,
        tool: call.name,
        target,
        text,
        full,
        media,
        outcome,
        keep: output.keep ? true : undefined,
        facts: { ...facts, ...(changed && { changed: changed.path, diff }) },
      }),
    );
  }

  async #attempt(call: ToolCall, target: string, step: Step): Promise<Outcome> {
    const { meter, workspace, live, gate } = this.parts;
    const { state } = meter;
    const { signal } = step;
    if (signal.aborted) return { text: "Not run: the user stopped the turn.", outcome: "interrupted" };
    const tool = toolOf(step.tools, call);
    if (!tool) throw new PlainError(`There is no tool "${call.name}".`);
    const input = parseInput(tool, call.input);
    const key = liveKeyOf(call.id);
    live.show({ kind: "tool", key, tool: tool.name, target, state: "running", output: "" });

    async function approved(prepared: PreparedCall): Promise<() => Promise<ToolOutput>> {
      const { access, hook } = prepared;
      if (step.editFailed && access.kind === "command") throw new PlainError(AFTER_FAILED_EDIT);
      const { refusal, asked } = await gate.approve(access, call, signal, hook);
      if (refusal) throw new Refused(refusal);
      return () =>
        gate.run(access, signal, async () => {
          // Should the machine die now, the journal shows that this call may have run.
          if (!tool?.parallel) await state.journal.sync();
          signal.throwIfAborted();
          return prepared.run({ asked });
        });
    }

    const prepared = await tool.prepare(input, {
      callId: call.id,
      workspace,
      signal,
      budgetTokens: step.budget.forResult,
      progress: (text) => live.append(key, "output", state.redact(gate.redact(text))),
      accepts: (type) => accepts(meter.model, type),
      hasSeen: (path, text) => this.#seen.has(path, text),
      async perform(steps) {
        const runs = [];
        for (const one of steps) runs.push(await approved(one));
        return runInOrder(runs);
      },
    });
    return (await approved(prepared))();
  }

  /** What is sent of an output, within what the step has left by now. If that is not all, the whole is stored. */
  #fitted(output: ToolOutput, budget: StepBudget): Pick<ResultEntry, "text" | "full" | "facts"> {
    const { state } = this.parts.meter;
    const tokens = output.within ? budget.forPage : budget.forResult;
    const { text: all, lean = all, facts } = this.parts.gate.masked({ ...output, ...output.within?.(tokens) });
    const whole = lean === all && headWithin(all, tokens).length === all.length;
    const full = whole ? undefined : state.store(all);
    const text = whole ? all : shorten(lean, tokens, recallHint(state.journal.lastId + 1));
    budget.spend(estimateTokens(text) + sum(output.media ?? [], (one) => one.tokens));
    return { text, full, facts };
  }
}

export const liveKeyOf = (callId: string): string => `call-${callId}`;

/** After a failure, the model is told what had been done by then. */
async function runInOrder(runs: (() => Promise<ToolOutput>)[]): Promise<ToolOutput[]> {
  const outputs: ToolOutput[] = [];
  try {
    for (const run of runs) outputs.push(await run());
    return outputs;
  } catch (error) {
    if (outputs.length === 0) throw error;
    throw new PlainError([...outputs.map(({ text }) => text), `Stopped there: ${messageOf(error)}`].join("\n"));
  }
}

function refusedOutcome({ refusal }: Refused, target: string): Outcome {
  // The user's words follow all of the step's results, so this says which call they are about.
  const about = refusal.userWords ? ` Their reason, for ${target}: ${excerpt(refusal.userWords, 200)}` : "";
  return { ...refusal, text: refusal.text + about, outcome: "refused" };
}

function shorten(text: string, tokens: number, pointer: string): string {
  const capped = capOutput(text, tokens, pointer);
  return capped === text ? `${text}\n[whole output: ${pointer}]` : capped;
}
