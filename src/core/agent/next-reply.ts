import { t } from "@vscode/l10n";
import { sum } from "../base/text";
import { planClearing } from "../compaction/clearing";
import { draftCompaction } from "../compaction/draft";
import type { Reducer } from "../compaction/reducer";
import { imagesOf, is, isThinking } from "../context/items";
import type { ClearingEntry, CompactionEntry } from "../journal/entries";
import { ModelError } from "../models/port";
import type { Briefing } from "./briefing";
import { learnFromOverflow } from "./overflow";
import type { Scope } from "./scope";
import { type Streamed, streamReply } from "./stream-reply";

const MAX_RECOVERIES = 8;
/** Below the smallest limits of the servers that we know: 100 images, and 30 MB once they are in base64. */
const MAX_IMAGES = { count: 80, bytes: 18_000_000 };
/** An error that points into the request is about its form, not its size. */
const NAMES_A_FIELD = /\b(?:messages|tools|system)\.\d|\b(?:thinking|output_config|tool_choice|cache_control)\b/;

interface Parts {
  scope: Scope;
  reducer: Reducer;
  briefing: Briefing;
}

/** Makes room and gets the model's next reply, recovering from what the server refuses. */
export async function nextReply(parts: Parts, signal: AbortSignal, firstContact: boolean): Promise<Streamed> {
  const { scope, reducer, briefing } = parts;
  const { state, meter } = scope;
  const images = state.window.items.flatMap(imagesOf);
  if (images.length > MAX_IMAGES.count || sum(images, ({ bytes }) => bytes) > MAX_IMAGES.bytes) shedImages(scope);

  let overflow: ModelError | undefined;
  for (let recoveries = 0; ; recoveries++) {
    reducer.compactor.setInStep(false);
    await makeRoomForModel(parts, signal, overflow);
    briefing.tellMode();
    reducer.compactor.setInStep(true);
    const [model, estimate] = [meter.model, meter.estimate()];
    try {
      return await streamReply(scope, signal, { firstContact });
    } catch (error) {
      if (!(error instanceof ModelError) || recoveries === MAX_RECOVERIES) throw error;
      if (error.kind === "invalid") return trySmaller(parts, error, signal);
      if (error.kind === "binding" && shedThinking(scope)) continue;
      if (error.kind === "too-large" && shedImages(scope)) continue;
      if (error.kind !== "overflow" && error.kind !== "too-large") throw error;
      learnFromOverflow(scope, error, { model, estimate });
      overflow = error;
    }
  }
}

/** The user may switch models or add a pin at any moment, also while room is being made. */
async function makeRoomForModel(parts: Parts, signal: AbortSignal, overflow?: ModelError): Promise<void> {
  const { scope, reducer, briefing } = parts;
  const { state, meter, settings } = scope;
  for (let model = ""; briefing.tellPins() || model !== settings().model; ) {
    model = settings().model;
    if (!meter.described) await meter.describe(model);
    if (state.window.items.findLast(is("assistant"))?.entry.model !== model) shedThinking(scope);
    await reducer.makeRoom(signal, overflow);
  }
}

function shedThinking({ state }: Scope): boolean {
  const any = state.window.items.some((item) => item.blocks.some(isThinking));
  if (any) state.append({ type: "shed", what: "thinking", through: state.journal.lastId });
  return any;
}

/** The older half goes, so that the latest images are the last to. */
function shedImages({ state }: Scope): boolean {
  const withImages = state.window.items.filter((item) => imagesOf(item).length > 0);
  const last = withImages[Math.ceil(withImages.length / 2) - 1];
  if (!last) return false;
  state.append({ type: "shed", what: "images", through: last.entry.id });
  state.notify("info", t("The request was too large, so its oldest images are no longer sent."));
  return true;
}

/** A refusal in unknown words may be an overflow. Smaller requests are tried, and one is kept only if it works. */
async function trySmaller({ scope, reducer }: Parts, refusal: ModelError, signal: AbortSignal): Promise<Streamed> {
  const { state, meter, project } = scope;
  if (NAMES_A_FIELD.test(refusal.message) || meter.limits().start === undefined) throw refusal;
  const fold = async () => {
    const plan = reducer.compactor.plan();
    if (!plan || (await project.preCompact("auto", undefined, signal)) !== undefined) return undefined;
    return reducer.compactor.sized(
      await draftCompaction(scope, plan, { trigger: "overflow" }, { failure: refusal.message }, signal),
    );
  };
  const reductions: (() => Promise<ClearingEntry | CompactionEntry | undefined>)[] = [
    async () => planClearing(scope, "overflow", 0)?.entry,
    fold,
  ];
  for (const reduce of reductions) {
    const reduction = await reduce();
    if (!reduction) continue;
    try {
      const streamed = await streamReply(scope, signal, { trial: reduction });
      reducer.compactor.cancel("quietly");
      const undisturbed = state.window.changedAt <= streamed.after;
      state.append({ type: "limit", model: meter.model.id, tokens: reduction.tokensBefore });
      state.append(reduction);
      return undisturbed ? { ...streamed, after: state.journal.lastId } : streamed;
    } catch (error) {
      if (!(error instanceof ModelError && error.kind === "invalid")) throw error;
    }
  }
  throw refusal;
}
