import { is } from "../context/items";
import type { Meter } from "../context/meter";
import { type ChatEntry, FORMAT } from "../journal/entries";
import type { Tool } from "../tools/tool";
import { specOf } from "../tools/tool-spec";

interface HeadSources {
  workspace: string;
  tools(): Promise<Tool[]>;
  system(): Promise<string>;
}

/** Stands in until the first `check`, and for a first line that is damaged. */
export const blankHead = (workspace: string): ChatEntry => ({
  type: "chat",
  format: FORMAT,
  workspace,
  system: "",
  tools: [],
});

/**
 * The system prompt and tools that every request starts with. A change costs the cache and all earlier reasoning, so
 * it waits until the cache is rewritten anyway.
 */
export class Head {
  /** What can be called, as of the last `check`. */
  tools: Tool[] = [];
  /** The reason for the last refresh, so that each reason gives one. */
  #refreshedFor: string | undefined;

  constructor(
    private readonly meter: Meter,
    private readonly sources: HeadSources,
  ) {}

  /** At the start of a turn. Another folder, format or set of tools cannot wait. */
  async check(): Promise<void> {
    this.tools = await this.sources.tools();
    const { head } = this.meter.state;
    const names = (tools: { name: string }[]) => tools.map(({ name }) => name).join();
    const current =
      head.workspace === this.sources.workspace && head.format === FORMAT && names(head.tools) === names(this.tools);
    await (current ? this.refreshIfFree() : this.#refresh());
  }

  async refreshIfFree(): Promise<void> {
    const reason = this.#whyCacheIsRewritten();
    if (reason && reason !== this.#refreshedFor) await this.#refresh();
  }

  #whyCacheIsRewritten(): string | undefined {
    const { state } = this.meter;
    const { items } = state.window;
    const [start, reply] = [items[0]?.entry, items.findLast(is("assistant"))?.entry];
    const { model } = this.meter.settings();
    const answered = reply?.id ?? 0;
    if (start?.type === "compaction" && start.id > answered) return `compaction ${start.id}`;
    if (reply && reply.model !== model) return `model ${model} ${answered}`;
    if (state.cacheIsCold) return `cold ${answered}`;
    // A server that reports no cache may still have one, so this holds only once for a chat that is opened.
    return state.tally.warmUntil === 0 && this.#refreshedFor === undefined ? "opened" : undefined;
  }

  async #refresh(): Promise<void> {
    const { state } = this.meter;
    const reason = this.#whyCacheIsRewritten() ?? "outdated";
    const head = {
      ...blankHead(this.sources.workspace),
      system: await this.sources.system(),
      tools: this.tools.map(specOf),
    };
    this.#refreshedFor = reason;
    const sent = ({ format, workspace, system, tools }: ChatEntry) =>
      JSON.stringify([format, workspace, system, tools]);
    if (sent(head) !== sent(state.head)) state.setHead(head);
  }
}
