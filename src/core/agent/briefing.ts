import { hookText } from "../compaction/compose/compose";
import { missingPins, plainPinText } from "../compaction/compose/pins";
import { applyCorrections } from "../compaction/memory/corrections";
import { is } from "../context/items";
import { fromCarryover } from "../context/markers";
import type { Meter } from "../context/meter";
import { isOpening } from "../context/window";
import type { ContextEntry, ResultEntry } from "../journal/entries";
import type { AgentNotes } from "../notes/agent-notes";
import type { Project } from "../project/project";

/** Steps without a note before a reminder: at any time, and when a compaction is near. */
const UNNOTED_STEPS = { long: 60, beforeCompaction: 10 };

const PLAN_MODE = "Plan mode: you can read but not edit or run commands. Investigate, then call present_plan.";
const PLAN_MODE_OVER = "Plan mode is off.";
const NO_SERVERS = "No MCP server is enabled any more.";
const NOTE_NOW = "If you have made decisions or found problems that are not in the notes, add them now, then go on.";

export type StartSource = "startup" | "resume" | "clear";

/** Tells the model what it cannot learn from the conversation: rules, notes, the mode. It only ever appends. */
export class Briefing {
  #unnoted = 0;
  #remindedOfCompaction = false;
  #notesUnknown = false;
  #mcpTold: string | undefined;
  /** A subagent works with what its chat was offered. */
  readonly #offers: boolean;

  /** `start` is what the SessionStart hooks are told. They do not run for a subagent. */
  constructor(
    private readonly meter: Meter,
    private readonly project: Project,
    private readonly notes: AgentNotes,
    private start?: StartSource,
  ) {
    this.#offers = start !== undefined;
    meter.state.listeners.add(({ type }) => {
      if (type === "rewind" || type === "compaction") this.#mcpTold = undefined;
      // What the model was told of the notes may have been rewound away.
      if (type === "rewind") this.#notesUnknown = true;
    });
  }

  /** At the start of each turn. */
  async open(signal: AbortSignal): Promise<void> {
    const { project, notes, meter } = this;
    const { state } = meter;
    const begun = state.window.items.some(
      (item) => isOpening(item) || ((is("assistant")(item) || is("compaction")(item)) && !item.entry.imported),
    );
    if (this.#offers) await project.offer(signal);
    if (this.start) await project.tellUnsupported();
    const hooks = this.start ? await project.sessionStart(this.start, signal) : "";
    const opening = begun ? {} : { opening: true as const };
    if (!begun) {
      const [rules, skills, mcp, noted] = await Promise.all([
        project.rules(),
        project.skillCatalogue(),
        project.mcpCatalogue(signal),
        notes.forWindow(meter.budgets().notes),
      ]);
      signal.throwIfAborted();
      this.tell("rules", rules.text, { names: rules.names, ...opening });
      if (this.#has("skill")) this.tell("skills", skills, opening);
      if (this.#has("mcp")) this.tell("mcp", mcp, opening);
      this.tell("notes", noted, opening);
      this.#notesUnknown = false;
    }
    if (begun) await this.#tellSkills();
    this.tell("hook", hookText(hooks, meter.budgets().hook), opening);
    this.start = undefined;
  }

  async tellNews(): Promise<void> {
    const { notes, meter } = this;
    const budget = meter.budgets().notes;
    this.tell("notes", await (this.#notesUnknown ? notes.forWindow(budget) : notes.news(budget)));
    this.#notesUnknown = false;
    this.#tellMcp();
    this.project.tellProblems();
  }

  /** A server may have come up late, or been switched in this chat or another. */
  #tellMcp(): void {
    const catalogue = this.project.currentMcpCatalogue();
    if (catalogue === this.#mcpTold || !this.#has("mcp")) return;
    this.#mcpTold = catalogue;
    const told = this.meter.state.window.items.flatMap(({ entry }): { text: string }[] => {
      if (entry.type === "compaction") return entry.parts.filter(({ kind }) => kind === "catalogue");
      return entry.type === "context" && entry.source === "mcp" ? [entry] : [];
    });
    const [last, text] = [told.at(-1)?.text ?? NO_SERVERS, catalogue || NO_SERVERS];
    if (last !== text && last !== fromCarryover("catalogue", text)) this.tell("mcp", text);
  }

  /** A skill that was added in the course of the chat. */
  async #tellSkills(): Promise<void> {
    const catalogue = this.#has("skill") ? await this.project.skillCatalogue() : "";
    const holds = ({ text }: { text: string }) => text.includes(catalogue);
    const known = this.meter.state.window.items.some(({ entry }) =>
      entry.type === "compaction" ? entry.parts.some(holds) : entry.type === "context" && holds(entry),
    );
    if (!known) this.tell("skills", catalogue);
  }

  #has(tool: string): boolean {
    return this.meter.state.head.tools.some(({ name }) => name === tool);
  }

  /** The mode is told in a message, as changing the system prompt or tools would cost the cache. */
  tellMode(): void {
    const planning = this.meter.settings().permissionMode === "plan";
    const told = this.#told("mode").at(-1) === "plan";
    if (planning !== told)
      this.tell("mode", planning ? PLAN_MODE : PLAN_MODE_OVER, { names: [planning ? "plan" : "act"] });
  }

  /** The user's corrections to the memory, and a copy of any pin whose text has left the window. */
  tellChanges(): void {
    applyCorrections(this.meter);
    for (const pin of missingPins(this.meter.state)) this.tell("pin", plainPinText(pin), { names: [String(pin.id)] });
  }

  async afterStep(results: ResultEntry[]): Promise<void> {
    for (const { facts } of results) {
      const path = facts?.read ?? facts?.changed;
      const rules = path && (await this.project.scopedRules(path, this.#loadedRules()));
      if (rules) this.tell("scoped-rules", rules.text, { names: rules.names });
    }
    this.#unnoted = results.some((result) => result.tool === this.notes.tool.name) ? 0 : this.#unnoted + 1;
    this.#remind();
  }

  tell(source: ContextEntry["source"], text: string | undefined, more: Partial<ContextEntry> = {}): void {
    if (text?.trim()) this.meter.state.append({ type: "context", source, text, ...more });
  }

  #remind(): void {
    const { meter } = this;
    const near = meter.tokens() >= (meter.limits().start ?? Infinity) * 0.9;
    if (!near) this.#remindedOfCompaction = false;
    const beforeCompaction = near && !this.#remindedOfCompaction && this.#unnoted >= UNNOTED_STEPS.beforeCompaction;
    if (!beforeCompaction && this.#unnoted < UNNOTED_STEPS.long) return;
    this.tell("reminder", beforeCompaction ? `The context will be compacted soon. ${NOTE_NOW}` : NOTE_NOW);
    this.#remindedOfCompaction ||= beforeCompaction;
    this.#unnoted = 0;
  }

  #loadedRules(): Set<string> {
    const carried = this.meter.state.window.compactions.flatMap(({ entry }) =>
      entry.parts.flatMap(({ names }) => names ?? []),
    );
    return new Set([...carried, ...this.#told("rules"), ...this.#told("scoped-rules")]);
  }

  /** The names that the window's messages from `source` hold. */
  #told(source: ContextEntry["source"]): string[] {
    const told = this.meter.state.window.items.filter(is("context")).filter(({ entry }) => entry.source === source);
    return told.flatMap(({ entry }) => entry.names ?? []);
  }
}
