import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { TurnEnd } from "../agent/report-failure";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { exactTokens, excerpt, sum } from "../base/text";
import { estimateTokens } from "../base/tokens";
import { planClearing } from "../compaction/clearing";
import { inOrder, summaryPart } from "../compaction/compose/compose";
import { pinOf, pinsOf, pinTokens } from "../compaction/compose/pins";
import { applyCorrections, memoryOf, nextItemId } from "../compaction/memory/corrections";
import { comparable, kindOfId, MEMORY_KINDS, type MemoryKind, summaryWithMemory } from "../compaction/memory/items";
import { type CompactOptions, planAgain } from "../compaction/plan";
import { parseSummary } from "../compaction/summary/parse";
import type { ItemOf } from "../context/items";
import { loadWindow } from "../context/load-window";
import { ceilingOf } from "../context/meter";
import { requestOf } from "../context/request";
import type { MemoryItem } from "../journal/entries";
import { checkCompaction, draftHandoff } from "./asides";
import { compactNow, manualPlan } from "./compact-now";
import { contextReport } from "./context-report";
import { previewOf } from "./forecast";
import type { CompactionPreview, ContextReport } from "./view";

/** An item is a sentence or a few. Anything longer is for a pin or the notes. */
const MAX_ITEM_TOKENS = 1000;

/** How the user sees, corrects and undoes what the model remembers. */
export class Memory {
  /** `writable` throws if the chat is read-only. `closing` aborts when it closes. */
  constructor(
    private readonly agent: Agent,
    private readonly writable: () => void,
    private readonly closing: AbortSignal,
  ) {}

  /** The instructions, decisions and problems in force. */
  items(): MemoryItem[] {
    return memoryOf(this.agent.state.window);
  }

  pins(): { id: number; excerpt: string; tokens: number }[] {
    const { state, meter } = this.agent;
    return pinsOf(state).map((pin) => {
      const entry = state.journal.get(pin.id);
      const name = entry?.type === "result" ? `${entry.tool} ${entry.target}` : pin.words;
      return { id: pin.id, excerpt: excerpt(name), tokens: meter.scaled(pinTokens(pin)) };
    });
  }

  /** Gives the item's id. */
  async add(kind: MemoryKind, text: string): Promise<string> {
    const checked = await itemWords(text);
    const same = this.#sameAs(kind, checked);
    const id = same?.id ?? nextItemId(this.agent.state, kind);
    if (!same?.byUser) this.#correct(id, checked);
    return id;
  }

  async reword(id: string, text: string): Promise<void> {
    const checked = await itemWords(text);
    const old = this.#item(id);
    if (checked !== old.text) this.#correct(id, checked, old);
  }

  async retire(id: string): Promise<void> {
    this.#correct(id, undefined, this.#item(id));
  }

  async saveToNotes(id: string): Promise<void> {
    await this.agent.notes.add(MEMORY_KINDS[kindOfId(id)].notes, this.#item(id).text);
  }

  async compact(options: CompactOptions & { trigger?: "resume" } = {}): Promise<TurnEnd> {
    this.writable();
    const cause = { trigger: options.trigger ?? "manual", focus: options.focus?.trim() || undefined } as const;
    return compactNow(this.agent, cause, () => manualPlan(this.agent.meter, options));
  }

  async preview(options: CompactOptions = {}): Promise<CompactionPreview | undefined> {
    const plan = manualPlan(this.agent.meter, options);
    return typeof plan === "string" ? undefined : previewOf(this.agent.meter, this.agent.drafter, plan);
  }

  cancel(): void {
    this.agent.compaction.cancel();
  }

  clearOutput(): void {
    this.writable();
    const clearing = planClearing(this.agent.meter, "manual");
    if (!clearing) throw new PlainError(t("There is no old tool output to clear."));
    this.agent.state.append(clearing.entry);
  }

  summaryText(id: number): string {
    return summaryWithMemory(this.#inForce(id).entry);
  }

  /** Applies what differs between `base`, the text that the user started from, and `text`. Other changes stay. */
  async editSummary(id: number, text: string, base = this.summaryText(id)): Promise<void> {
    const [before, after] = [parseSummary(base), parseSummary(await maskSecrets(text))];
    if (after.body !== before.body) this.#rewrite(id, before.body, after.body);
    // A line typed without an id has become an item if the text was saved before.
    for (const line of [...before.items, ...after.items])
      if (!line.id && before.items.some((old) => old.kind === line.kind && old.text === line.text))
        line.id = this.#sameAs(line.kind, line.text)?.id;
    const inForce = (item = "") => this.items().some((one) => one.id === item);
    const retired = after.retired.map((line) => line.id);
    for (const old of before.items) {
      const now = after.items.find((item) => item.id === old.id && item.kind === old.kind);
      if (!old.id || !inForce(old.id)) continue;
      if (!now || retired.includes(old.id)) await this.retire(old.id);
      else if (now.text !== old.text) await this.reword(old.id, now.text);
    }
    for (const item of after.items)
      if (
        !before.items.some((old) => old.kind === item.kind && (item.id ? old.id === item.id : old.text === item.text))
      )
        await this.add(item.kind, item.text);
  }

  undo(id: number): void {
    this.writable();
    const { state, meter } = this.agent;
    this.#inForce(id);
    const undo = { type: "undo", target: id } as const;
    const restored = loadWindow(state.journal, [id]).with({ ...undo, id: state.journal.lastId + 1, at: 0 });
    const [tokens, room] = [meter.tokens(restored), ceilingOf(meter.limits())];
    if (tokens > room)
      throw new PlainError(
        t(
          "Without this compaction the chat has {0} tokens, and only {1} fit. Edit or redo the summary instead.",
          exactTokens(tokens),
          exactTokens(room),
        ),
      );
    state.append(undo);
    applyCorrections(meter);
  }

  /** The old summary stays in force until the new one is ready. */
  async redo(id: number, focus: string): Promise<TurnEnd> {
    this.writable();
    return compactNow(this.agent, { trigger: "manual", focus: focus.trim() || undefined }, () => {
      const { journal } = this.agent.state;
      const earlier = this.#inForce(id).entry;
      const twins = journal
        .all("compaction")
        .filter(({ from, through }) => from === earlier.from && through === earlier.through);
      const original = loadWindow(
        journal,
        twins.map((twin) => twin.id),
      );
      const shed = { type: "shed", what: "thinking", through: journal.lastId } as const;
      return planAgain(original.with({ ...shed, id: journal.lastId + 1, at: 0 }), earlier);
    });
  }

  async check(id: number, signal?: AbortSignal): Promise<void> {
    this.writable();
    const answer = await checkCompaction(this.agent, this.#inForce(id), this.#until(signal));
    this.agent.state.append({ type: "check", target: id, answer });
  }

  pin(id: number, pinned: boolean): void {
    this.writable();
    const { state, meter } = this.agent;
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
    this.agent.briefing.tellChanges();
  }

  report(): ContextReport {
    return contextReport(this.agent.meter);
  }

  async nextRequest(): Promise<string> {
    const request = requestOf(this.agent.meter);
    const json = (await this.agent.services.host.models.preview?.(request)) ?? JSON.stringify(request);
    return JSON.stringify(JSON.parse(json), null, 2);
  }

  async handoff(focus?: string, signal?: AbortSignal): Promise<string> {
    this.writable();
    return draftHandoff(this.agent, focus, this.#until(signal));
  }

  #until(signal?: AbortSignal): AbortSignal {
    return signal ? AbortSignal.any([signal, this.closing]) : this.closing;
  }

  #inForce(id: number): ItemOf<"compaction"> {
    const item = this.agent.state.window.compactions.find(({ entry }) => entry.id === id);
    if (!item) throw new PlainError(t("This compaction is no longer in force."));
    return item;
  }

  #sameAs(kind: MemoryKind, text: string): MemoryItem | undefined {
    return this.items().find((item) => kindOfId(item.id) === kind && comparable(item.text) === comparable(text));
  }

  #item(id: string): MemoryItem {
    const item = this.items().find((one) => one.id === id);
    if (!item) throw new PlainError(t("{0} is not in the memory.", id));
    return item;
  }

  #correct(item: string, text: string | undefined, old?: MemoryItem): void {
    this.writable();
    this.agent.state.append({ type: "memory", item, text, was: old?.text, source: old?.source });
    applyCorrections(this.agent.meter);
  }

  #rewrite(id: number, base: string, summary: string): void {
    this.writable();
    const { state, meter } = this.agent;
    const entry = state.window.compactions.find((item) => item.entry.id === id)?.entry;
    if (!entry || ![base, summary].includes(parseSummary(entry.summary).body))
      throw new PlainError(
        t(
          "This summary has been replaced since you opened it, so nothing was saved. Copy your changes into the newest one.",
        ),
      );
    const room = meter.budgets().carried;
    if (estimateTokens(summary) > room)
      throw new PlainError(
        t("The summary is too long: it may have about {0} tokens.", exactTokens(meter.scaled(room))),
      );
    const others = entry.parts.filter(({ kind }) => kind !== "summary");
    const parts = inOrder([...others, ...summaryPart({ summary, asOf: entry.asOf, edited: true }, room)]);
    state.append({ type: "revision", target: id, summary, carried: entry.carried, parts });
  }
}

async function itemWords(text: string): Promise<string> {
  if (!text.trim()) throw new PlainError(t("A memory item cannot be empty."));
  if (estimateTokens(text) > MAX_ITEM_TOKENS)
    throw new PlainError(
      t("A memory item may have about {0} tokens. Pin a message, or use the notes.", MAX_ITEM_TOKENS),
    );
  return maskSecrets(text.trim().replaceAll("\r\n", "\n"));
}
