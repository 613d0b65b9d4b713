import { t } from "@vscode/l10n";
import type { Reducer } from "../compaction/reducer";
import { inputOf } from "../context/calibration";
import { is } from "../context/items";
import { TurnError } from "../context/turn-error";
import type { ToolCall } from "../models/messages";
import type { Tool } from "../tools/tool";
import type { Briefing } from "./briefing";
import { recordSpend } from "./call-model";
import { keepWarm } from "./keep-warm";
import { nextReply } from "./next-reply";
import { deliverQueue } from "./queue";
import { runCalls } from "./run-calls";
import type { Scope } from "./scope";
import { type Streamed, storeReply } from "./stream-reply";
import { TurnLimits } from "./turn-limits";

const WHOLE = ["complete"];
const GO_ON = "Go on from where you stopped.";
const CUT_CALL = "Not run: your reply was cut off at the output limit. Make the call again, in smaller pieces.";

export interface LoopParts {
  scope: Scope;
  tools: Tool[];
  reducer: Reducer;
  briefing: Briefing;
}

/** Asks the model and runs its calls until it has finished. Throws if it is stopped, paused or fails. */
export async function runLoop(parts: LoopParts, signal: AbortSignal): Promise<void> {
  const { scope, briefing, reducer } = parts;
  const { state, meter } = scope;
  const valves = new TurnLimits(scope);
  meter.windowChoice();
  await meter.describe(scope.settings().model);
  await briefing.open(signal);
  for (;;) {
    signal.throwIfAborted();
    valves.check();
    await briefing.tellNews();
    deliverQueue(state, valves.steps > 0 && !endsInReply(scope) ? "steer" : "prompt");
    if (endsInReply(scope)) briefing.tell("reminder", GO_ON);

    const streamed = await nextReply(parts, signal, valves.steps === 0);
    const whole = WHOLE.includes(streamed.reply.stop);
    valves.noteReply(whole);
    if (!acceptReply(scope, streamed)) continue;
    const calls = [...state.window.open.values()];
    if (!whole) for (const call of calls) refuseCutCall(scope, call);
    else if (calls.length > 0) await takeStep(parts, streamed, calls, valves, signal);
    else if (state.queue.size === 0) return noteSilence(scope, valves);
    reducer.compactor.setInStep(false);
  }
}

const endsInReply = ({ state }: Scope): boolean =>
  state.window.items.findLast((item) => item.blocks.length > 0)?.entry.type === "assistant";

/** Stores the reply, unless its stop reason says that it must be thrown away. */
function acceptReply(scope: Scope, streamed: Streamed): boolean {
  const { stop, bill } = streamed.reply;
  if (stop === "refusal" || stop === "void") {
    scope.live.remove(streamed.key);
    recordSpend(scope, "discarded", bill);
    if (stop !== "refusal") return false;
    const message = t("The model declined to go on. Reword the request, rewind to before it, or choose another model.");
    throw new TurnError("failed", message, ["select-model", "new-chat"]);
  }
  storeReply(scope, streamed);
  if (stop === "context-full" && inputOf(bill) > 0)
    scope.state.append({ type: "limit", model: streamed.request.model.id, tokens: inputOf(bill) + bill.output });
  return true;
}

function refuseCutCall({ state }: Scope, call: ToolCall): void {
  state.append({ type: "result", callId: call.id, tool: call.name, target: "", text: CUT_CALL, outcome: "failed" });
}

async function takeStep(
  parts: LoopParts,
  streamed: Streamed,
  calls: ToolCall[],
  valves: TurnLimits,
  signal: AbortSignal,
) {
  const { scope, tools, briefing } = parts;
  const stopWarming = keepWarm(scope, streamed.request);
  const results = await runCalls(scope, tools, calls, signal).finally(stopWarming);
  for (const [at, result] of results.entries()) valves.noteResult(calls[at] as ToolCall, result);
  await briefing.afterStep(results);
  scope.state.journal.syncSoon();
}

function noteSilence({ state }: Scope, valves: TurnLimits): void {
  const silent = state.window.items.findLast(is("assistant"))?.blocks.length === 0;
  if (silent && valves.steps === 1)
    state.notify("warning", t("The model ended its turn without a reply."), ["continue"]);
}
