import { t } from "@vscode/l10n";
import { sum } from "../base/text";
import type { CompactionController } from "../compaction/controller";
import { inputOf } from "../context/calibration";
import type { ChatState } from "../context/chat-state";
import { is, isReasoning, mediaOf } from "../context/items";
import type { Meter } from "../context/meter";
import { TurnError } from "../context/turn-error";
import type { Window } from "../context/window";
import { replyText } from "../journal/entry-text";
import type { ToolCall } from "../models/messages";
import { ModelError } from "../models/port";
import type { AgentHooks } from "../project/hook-agent";
import type { Jobs } from "../workspace/jobs";
import type { Briefing } from "./briefing";
import type { Head } from "./head";
import { isUnexplained, type ModelCaller } from "./model-caller";
import type { Replies, Streamed } from "./replies";
import type { CallRunner } from "./run-calls";
import type { TurnLimits } from "./turn-limits";

const GO_ON = "Go on from where you stopped.";
const CUT_CALL = "Not run: your reply was cut off at the output limit. Make the call again, in smaller pieces.";
const MAX_RECOVERIES = 8;
/** Below the smallest limits of the servers that we know: 100 images, and 30 MB once they are in base64. */
const MAX_MEDIA = { count: 80, bytes: 18_000_000 };

export interface TurnParts {
  meter: Meter;
  head: Head;
  briefing: Briefing;
  compaction: Pick<CompactionController, "beforeRequest" | "onOverflow">;
  caller: ModelCaller;
  replies: Replies;
  calls: CallRunner;
  hooks: AgentHooks;
  /** Not for a subagent: its chat's own agent hears of the jobs that end. */
  jobs?: Jobs;
}

/** The loop: asks the model and runs its calls until it has finished. */
export class Turn {
  readonly #state: ChatState;
  #endStep = () => {};

  constructor(
    private readonly parts: TurnParts,
    private readonly limits: TurnLimits,
    private readonly signal: AbortSignal,
  ) {
    this.#state = parts.meter.state;
  }

  /** Throws if it is stopped, paused or fails. */
  async run(): Promise<void> {
    const { meter, head, briefing } = this.parts;
    meter.windowChoice();
    this.parts.hooks.openTurn();
    await Promise.all([meter.describe(), head.check()]);
    await briefing.open(this.signal);
    try {
      while (await this.#step());
    } finally {
      this.#endStep();
    }
  }

  /** Gives whether the turn goes on. */
  async #step(): Promise<boolean> {
    const { limits, signal } = this;
    const { briefing, hooks, jobs } = this.parts;
    const state = this.#state;
    await briefing.tellNews();
    // Nothing is awaited from here to the delivery, so that Stop leaves the queue to the user.
    signal.throwIfAborted();
    limits.check();
    briefing.tell("reminder", jobs?.takeNews().join("\n"));
    state.deliverQueue(limits.steps > 0 && !endsInReply(state.window) ? "steer" : "prompt");
    if (endsInReply(state.window)) briefing.tell("reminder", GO_ON);

    const streamed = await this.#nextReply();
    const whole = streamed.reply.stop === "complete";
    limits.noteReply(whole);
    if (!this.#accept(streamed)) return true;
    const calls = [...state.window.open.values()];
    if (!whole)
      for (const { id, name } of calls)
        state.append({ type: "result", callId: id, tool: name, target: "", text: CUT_CALL, outcome: "failed" });
    else if (calls.length > 0) await this.#runCalls(calls, streamed);
    else if (state.queue.size === 0) {
      const silent = limits.steps === 1 && state.window.items.findLast(is("assistant"))?.blocks.length === 0;
      if (silent) state.notify("warning", t("The model ended its turn without a reply."), ["continue"]);
      const goesOn = await hooks.keepsGoing(replyText(streamed.reply), signal);
      briefing.tell("hook", hooks.takeNews());
      return goesOn;
    }
    return true;
  }

  /** Gets the model's next reply, recovering from what the server refuses. */
  async #nextReply(): Promise<Streamed> {
    const { meter, compaction, replies } = this.parts;
    const { signal } = this;
    const state = this.#state;
    const media = state.window.items.flatMap(mediaOf);
    if (media.length > MAX_MEDIA.count || sum(media, ({ bytes }) => bytes) > MAX_MEDIA.bytes) shedMedia(state);
    const resend = (window: Window) =>
      replies.stream(window, { signal, tries: 1 }).catch((error) => {
        if (error instanceof ModelError && error.kind === "invalid") return undefined;
        throw error;
      });

    for (let recoveries = 0; ; recoveries++) {
      await this.#prepareRequest();
      const refused = { model: meter.model, estimate: meter.estimate() };
      try {
        return await replies.stream(state.window, { signal, firstContact: this.limits.steps === 0 });
      } catch (error) {
        if (!(error instanceof ModelError) || recoveries === MAX_RECOVERIES) throw error;
        if (error.kind === "binding" && shedReasoning(state)) continue;
        if ((error.kind === "too-large" || error.kind === "media") && shedMedia(state, error)) continue;
        if (error.kind !== "overflow" && error.kind !== "too-large" && !isUnexplained(error)) throw error;
        const streamed = await compaction.onOverflow(error, refused, resend, signal);
        if (streamed) return streamed;
      }
    }
  }

  /** Repeats until nothing changes, as the user may switch models, pin or correct something while room is made. */
  async #prepareRequest(): Promise<void> {
    const { meter, head, briefing, compaction } = this.parts;
    for (let settled = false; !settled;) {
      const { model } = meter.settings();
      if (!meter.described) await meter.describe(model);
      if (this.#state.window.items.findLast(is("assistant"))?.entry.model !== model) shedReasoning(this.#state);
      await head.refreshIfFree();
      briefing.tellChanges();
      this.#endStep = await compaction.beforeRequest(this.signal);
      const { changedAt } = this.#state.window;
      await head.refreshIfFree();
      briefing.tellChanges();
      settled = this.#state.window.changedAt === changedAt && model === meter.settings().model;
    }
    briefing.tellMode();
  }

  /** Stores the reply, unless its stop reason says that it must be thrown away. */
  #accept(streamed: Streamed): boolean {
    const { meter, replies } = this.parts;
    const { stop, bill } = streamed.reply;
    if (stop === "refusal" || stop === "void") {
      replies.discard(streamed);
      if (stop === "void") return false;
      const message = t(
        "The model declined to go on. Reword the request, rewind to before it, or choose another model.",
      );
      throw new TurnError("failed", message, ["select-model", "new-chat"]);
    }
    replies.store(streamed);
    if (stop === "context-full" && inputOf(bill) > 0)
      meter.learnLimit({ model: streamed.request.model.id, tokens: inputOf(bill) + bill.output, guessed: false });
    return true;
  }

  async #runCalls(calls: ToolCall[], { request }: Streamed): Promise<void> {
    const { caller, briefing, head, hooks } = this.parts;
    const tools = head.tools.map((tool) => hooks.around(tool));
    const stopWarming = caller.keepWarm(request);
    const results = await this.parts.calls.run(tools, calls, this.signal).finally(stopWarming);
    for (const [at, result] of results.entries()) this.limits.noteResult(calls[at] as ToolCall, result);
    briefing.tell("hook", hooks.takeNews());
    await briefing.afterStep(results);
    this.#state.journal.syncSoon();
    hooks.throwIfStopped();
  }
}

const endsInReply = ({ items }: Window): boolean =>
  items.findLast((item) => item.blocks.length > 0)?.entry.type === "assistant";

function shedReasoning(state: ChatState): boolean {
  const any = state.window.items.some((item) => item.blocks.some(isReasoning));
  if (any) state.append({ type: "shed", what: "thinking", through: state.journal.lastId });
  return any;
}

/** All of them if the server takes none. Otherwise the older half, so that the latest are the last to go. */
function shedMedia(state: ChatState, refusal?: ModelError): boolean {
  const holders = state.window.items.filter((item) => mediaOf(item).length > 0);
  const all = refusal?.kind === "media";
  const last = holders.at(all ? -1 : Math.ceil(holders.length / 2) - 1);
  if (!last) return false;
  state.append({ type: "shed", what: "images", through: last.entry.id });
  if (all) state.notify("warning", t("The chat's images and PDFs are no longer sent. {0}", refusal.message));
  else state.notify("info", t("The request was too large, so its oldest images are no longer sent."));
  return true;
}
