import { messageOf, PlainError } from "../base/errors";
import { lineDiff } from "../base/line-diff";
import { excerpt } from "../base/text";
import { recallHint } from "../context/markers";
import type { Meter } from "../context/meter";
import { interrupted } from "../context/window";
import type { ResultEntry } from "../journal/entries";
import type { ToolCall } from "../models/messages";
import { capOutput } from "../tools/cap-output";
import type { Tool, ToolOutput } from "../tools/tool";
import type { Workspace } from "../workspace/workspace";
import type { Gate } from "./gate";
import type { Live } from "./live";

const MAX_AT_ONCE = 8;
/** However many calls a step makes, each can say this much. */
const MIN_BUDGET = 100;
const MAX_DIFF_LINES = 120;

type Outcome = ToolOutput & { outcome?: ResultEntry["outcome"] };

interface RunnerParts {
  meter: Meter;
  workspace: Workspace;
  live: Live;
  gate: Gate;
}

/** A call's path, command or query in one line. Empty if its input is bad. */
export function targetOf(tools: Tool[], call: ToolCall, workspace: Workspace): string {
  const tool = tools.find(({ name }) => name === call.name);
  const input = tool?.input.safeParse(call.input);
  try {
    return tool && input?.success ? excerpt(tool.target(input.data, workspace), 80) : "";
  } catch {
    // The call itself reports a path that cannot be resolved.
    return "";
  }
}

export class CallRunner {
  constructor(private readonly parts: RunnerParts) {}

  /** Runs the calls of one reply, neighbouring read-only ones together, and stores a result for each. */
  async run(tools: Tool[], calls: ToolCall[], signal: AbortSignal): Promise<ResultEntry[]> {
    const toolOf = (call?: ToolCall) => tools.find((tool) => tool.name === call?.name);
    const { result, step } = this.parts.meter.budgets();
    const budget = Math.max(MIN_BUDGET, Math.min(result, Math.floor(step / calls.length)));
    const results: ResultEntry[] = [];
    while (results.length < calls.length) {
      const rest = calls.slice(results.length, results.length + MAX_AT_ONCE);
      const firstAlone = rest.findIndex((call) => !toolOf(call)?.parallel);
      const group = firstAlone < 0 ? rest : rest.slice(0, Math.max(1, firstAlone));
      // All are awaited, so that none is still running when a failure to store one ends the turn.
      const settled = await Promise.allSettled(group.map((call) => this.#runCall(toolOf(call), call, budget, signal)));
      for (const one of settled) {
        if (one.status === "rejected") throw one.reason;
        results.push(one.value);
      }
    }
    return results;
  }

  async #runCall(tool: Tool | undefined, call: ToolCall, budgetTokens: number, signal: AbortSignal) {
    const { meter, workspace, live, gate } = this.parts;
    const { state } = meter;
    const key = liveKeyOf(call.id);
    const input = tool?.input.safeParse(call.input);
    const target = targetOf(tool ? [tool] : [], call, workspace);

    async function attempt(): Promise<Outcome> {
      if (signal.aborted) return { text: "Not run: the user stopped the turn.", outcome: "interrupted" };
      if (!tool || !input) throw new PlainError(`There is no tool "${call.name}".`);
      if (!input.success) throw new PlainError(`Bad input for ${tool.name}. ${describeIssues(input.error.issues)}`);
      live.show({ kind: "tool", key, tool: tool.name, target, state: "running", output: "" });
      const progress = (text: string) => live.append(key, "output", state.redact(gate.redact(text)));
      const prepared = await tool.prepare(input.data, {
        callId: call.id,
        workspace,
        signal,
        budgetTokens,
        progress,
      });
      const { refusal, asked } = await gate.approve(prepared.access, call, signal, prepared.hook);
      if (refusal) {
        // The user's words follow all of the step's results, so this says which call they are about.
        const about = refusal.userWords ? ` Their reason, for ${target}: ${excerpt(refusal.userWords, 200)}` : "";
        return { ...refusal, text: refusal.text + about, outcome: "refused" };
      }
      return gate.run(prepared.access, signal, async () => {
        // Should the machine die now, the journal shows that this call may have run.
        if (!tool.parallel) await state.journal.sync();
        signal.throwIfAborted();
        return prepared.run({ asked });
      });
    }

    const raw = await attempt().catch(
      (error): Outcome => (signal.aborted ? interrupted(call) : { text: messageOf(error), failed: true }),
    );
    const output = gate.masked(raw);
    const { changed } = output;
    const diff = changed && (await lineDiff(changed.before ?? "", changed.after, MAX_DIFF_LINES));
    if (diff) diff.lines = state.redact(gate.redact(diff.lines.join("\n"))).split("\n");
    const outcome = output.outcome ?? (!output.failed ? "done" : signal.aborted ? "interrupted" : "failed");
    // First, because they must not be lost if the host dies before the result is stored.
    if (output.userWords?.trim())
      state.append({ type: "user", origin: outcome === "refused" ? "refusal" : "answer", text: output.userWords });

    const lean = output.lean ?? output.text;
    const whole = lean === output.text && capOutput(lean, budgetTokens, "") === lean;
    const full = whole ? undefined : state.store(output.text);
    const text = whole ? lean : shorten(lean, budgetTokens, recallHint(state.journal.lastId + 1));
    const facts = { ...output.facts, ...(changed && { changed: changed.path, diff }) };
    const media = output.media?.map(({ bytes, ...about }) => ({
      ...about,
      blob: state.journal.blobs.put(bytes),
      bytes: bytes.length,
    }));
    const keep = output.keep ? true : undefined;
    return live.settle(key, () =>
      state.append<ResultEntry>({
        type: "result",
        callId: call.id,
        tool: call.name,
        target,
        text,
        full,
        media,
        outcome,
        keep,
        facts,
      }),
    );
  }
}

export const liveKeyOf = (callId: string): string => `call-${callId}`;

function shorten(text: string, tokens: number, pointer: string): string {
  const capped = capOutput(text, tokens, pointer);
  return capped === text ? `${text}\n[whole output: ${pointer}]` : capped;
}

interface Issue {
  path: PropertyKey[];
  message: string;
  expected?: string;
  values?: unknown[];
}

const describeIssues = (issues: Issue[]): string =>
  issues
    .map(({ path, message, expected, values }) => {
      const wanted = expected ?? values?.join(" or ");
      return `${path.join(".") || "input"}: ${wanted ? `expected ${wanted}` : `${message}; see the tool's schema`}.`;
    })
    .join(" ");
