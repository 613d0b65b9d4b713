import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { requestFor } from "../agent/call-model";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { exactTokens, sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import { planClearing } from "../compaction/clearing";
import { baseOf, editedHandover, handoverText } from "../compaction/handover";
import { carriedPart, inOrder, summaryPart } from "../compaction/handover-parts";
import { pinOf, pinsOf, pinTokens } from "../compaction/pins";
import { planAgain } from "../compaction/plan";
import { loadWindow } from "../context/load-window";
import { ceilingOf } from "../context/meter";
import type { EntryOf } from "../journal/entries";
import { checkWindow, draftHandoff } from "./asides";
import { contextReport } from "./context-report";
import { previewOf } from "./forecast";
import { compactManually, manualPlan } from "./manual-compaction";
import type { CompactionPreview, CompactOptions, ContextReport, TurnEnd } from "./view";

/** How the user sees, corrects and undoes what the model remembers. */
export class Memory {
  /** `writable` throws if the chat is read-only. `closing` aborts when it closes. */
  constructor(
    private readonly agent: Agent,
    private readonly writable: () => void,
    private readonly closing: AbortSignal,
  ) {}

  async compact(options: CompactOptions & { trigger?: "resume" } = {}): Promise<TurnEnd> {
    this.writable();
    const cause = { trigger: options.trigger ?? "manual", focus: options.focus?.trim() || undefined } as const;
    return compactManually(this.agent, cause, () => manualPlan(this.agent, options));
  }

  async preview(options: CompactOptions = {}): Promise<CompactionPreview | undefined> {
    const plan = manualPlan(this.agent, options);
    return typeof plan === "string" ? undefined : previewOf(this.agent.scope, plan);
  }

  cancel(): void {
    this.agent.reducer.compactor.cancel();
  }

  clearOutput(): void {
    this.writable();
    const clearing = planClearing(this.agent.scope, "manual");
    if (!clearing) throw new PlainError(t("There is no old tool output to clear."));
    this.agent.scope.state.append(clearing.entry);
  }

  summaryText(id: number): string {
    return handoverText(this.#inForce(id));
  }

  async editSummary(id: number, text: string): Promise<void> {
    this.#revise(id, await maskSecrets(text));
  }

  retire(itemId: string): void {
    const { entry } = this.#carrierOf(itemId);
    this.#revise(entry.id, `${handoverText(entry)}\nRetired: ${itemId}`);
  }

  async saveToNotes(itemId: string): Promise<void> {
    const { item } = this.#carrierOf(itemId);
    await this.agent.scope.notes.add(itemId.startsWith("D") ? "decisions" : "open", item.text);
  }

  undo(id: number): void {
    this.writable();
    const { state, meter } = this.agent.scope;
    this.#inForce(id);
    const restored = loadWindow(state.journal, [id]).with({
      type: "undo",
      target: id,
      id: state.journal.lastId + 1,
      at: 0,
    });
    const [tokens, room] = [meter.tokens(restored), ceilingOf(meter.limits())];
    if (tokens > room)
      throw new PlainError(
        t(
          "Without this compaction the chat has {0} tokens, and only {1} fit. Edit or redo the summary instead.",
          exactTokens(tokens),
          exactTokens(room),
        ),
      );
    this.agent.reducer.compactor.cancel("quietly");
    state.append({ type: "undo", target: id });
  }

  /** The old summary stays in force until the new one is ready. */
  async redo(id: number, focus: string): Promise<TurnEnd> {
    this.writable();
    return compactManually(this.agent, { trigger: "manual", focus: focus.trim() || undefined }, () => {
      const { journal } = this.agent.scope.state;
      const earlier = this.#inForce(id);
      const twins = journal
        .all("compaction")
        .filter(({ from, through }) => from === earlier.from && through === earlier.through);
      const original = loadWindow(
        journal,
        twins.map((twin) => twin.id),
      );
      return planAgain(
        original.with({ type: "shed", what: "thinking", through: journal.lastId, id: journal.lastId + 1, at: 0 }),
        earlier,
      );
    });
  }

  async check(id: number): Promise<void> {
    this.writable();
    this.#inForce(id);
    this.agent.scope.state.append({
      type: "check",
      target: id,
      ...(await checkWindow(this.agent.scope, this.closing)),
    });
  }

  pin(id: number, pinned: boolean): void {
    this.writable();
    const { state, meter } = this.agent.scope;
    const pin = pinOf(state.journal.get(id));
    if (!pin) throw new PlainError(t("Only a message or a tool result can be pinned."));
    if (state.window.pins.has(id) === pinned) return;
    const [tokens, room] = [sum([pin, ...pinsOf(state)], pinTokens), meter.budgets().pins];
    if (pinned && tokens > room)
      throw new PlainError(
        t(
          "Pins would take {0} tokens, and {1} fit. Unpin something first.",
          exactTokens(meter.scaled(tokens)),
          exactTokens(meter.scaled(room)),
        ),
      );
    state.append({ type: "pin", target: id, pinned });
    this.agent.briefing.tellPins();
  }

  report(): ContextReport {
    return contextReport(this.agent.scope);
  }

  async nextRequest(): Promise<string> {
    const { requestJson } = await import("../models/request-body");
    return JSON.stringify(JSON.parse(requestJson(requestFor(this.agent.scope)).toString()), null, 2);
  }

  async handoff(focus?: string): Promise<string> {
    this.writable();
    return draftHandoff(this.agent.scope, focus, this.closing);
  }

  #inForce(id: number): EntryOf<"compaction"> {
    const item = this.agent.scope.state.window.compactions.find(({ entry }) => entry.id === id);
    if (!item) throw new PlainError(t("This compaction is no longer in force."));
    return item.entry;
  }

  #carrierOf(itemId: string) {
    for (const { entry } of this.agent.scope.state.window.compactions) {
      const item = entry.carried.find(({ id }) => id === itemId);
      if (item) return { entry, item };
    }
    throw new PlainError(t("{0} is no longer carried.", itemId));
  }

  #revise(id: number, text: string): void {
    this.writable();
    const { state, meter } = this.agent.scope;
    const before = this.#inForce(id);
    const { issued } = baseOf(
      [],
      state.window.compactions.map(({ entry }) => entry),
    );
    const handover = editedHandover(before, issued, text);
    if (handoverText(handover) === handoverText(before)) return;
    const room = meter.budgets().carried;
    const reworded = handover.summary !== before.summary;
    if (reworded && estimateTokens(handover.summary) > room)
      throw new PlainError(
        t("The summary is too long: it may have about {0} tokens.", exactTokens(meter.scaled(room))),
      );
    const parts = inOrder([
      ...before.parts.filter(({ kind }) => kind !== "carried" && !(reworded && kind === "summary")),
      ...(reworded ? summaryPart(handover.summary, { asOf: before.asOf, edited: true }, room) : []),
      ...carriedPart(handover, room),
    ]);
    this.agent.reducer.compactor.cancel("quietly");
    state.append({ type: "revision", target: id, ...handover, parts });
  }
}
