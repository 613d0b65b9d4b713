import { Agent, type AgentOptions } from "../agent/agent";
import { Live } from "../agent/live";
import { pinOf, pinTokens } from "../compaction/compose/pins";
import type { Entry } from "../journal/entries";
import { titleOf } from "../journal/title";
import { cardOf, pageOf, rowOf } from "./rows";
import type { ChatEvent, ChatStatus, RowPage } from "./view";

/** An agent as a front end sees it: rows, a status, and events as they change. */
export class AgentView {
  readonly agent: Agent;
  #statusDue: NodeJS.Immediate | undefined;
  #title: string | undefined;
  #cardsInForce: number[];
  /** How the last turn was cut short. A compaction after it ends well, and changes nothing about that. */
  #cutShort: ChatStatus["unfinished"];
  readonly #pinSizes = new Map<number, number>();

  /** `more` adds what only the owner knows to the status. */
  constructor(
    private readonly id: string,
    options: AgentOptions,
    private readonly emit: (event: ChatEvent) => void,
    private readonly more: () => Partial<ChatStatus> = () => ({}),
  ) {
    this.agent = new Agent(options, new Live(emit, () => this.statusChanged()));
    this.agent.state.listeners.add((entry) => this.#show(entry));
    this.#cardsInForce = this.#inForce();
  }

  rows(before?: number): RowPage {
    const { state, live } = this.agent;
    const page = pageOf(state, before);
    if (before === undefined) page.rows.push(...[...live.rows.values()].map((row) => ({ ...row })));
    return page;
  }

  status(): ChatStatus {
    const { state, meter, live, services, compaction } = this.agent;
    const { startedAt, ended, retry, progress } = live.activity;
    const { model, effort, permissionMode: mode } = meter.settings();
    const working = startedAt !== undefined;
    const { state: summary, waiting } = compaction.status;
    const { cost, input, cacheRead, warmUntil, unpricedTokens, quotaRequests } = state.tally;
    this.#title ||= titleOf(state.journal);
    if (ended && ended !== "done") this.#cutShort = ended;
    return {
      ...{
        id: this.id,
        title: this.#title,
        retry,
        progress,
        startedAt,
        model,
        effort,
        mode,
        cost,
        unpricedTokens,
        quotaRequests,
      },
      activity: waiting ? "waiting" : working ? "working" : "idle",
      summarising: summary !== "idle",
      summaryReady: summary === "ready" || undefined,
      unfinished: working || !state.unfinished ? undefined : (this.#cutShort ?? "interrupted"),
      usage: meter.usage(),
      cacheHitRate: input > 0 ? cacheRead / input : 0,
      cacheWarmUntil: warmUntil,
      pins: [...state.window.pins].map((id) => ({ id, tokens: meter.scaled(this.#pinSize(id)) })),
      queue: [...state.queue.values()].map(({ id, text }) => ({ id, text })),
      jobs: services.jobs.running(),
      changedFiles: this.agent.checkpoints.history.count,
      ...this.more(),
    };
  }

  /** Many changes make one status, which waits so as not to hold up the next request. */
  statusChanged(): void {
    this.#statusDue ??= setImmediate(() => this.flush());
  }

  flush(): void {
    if (!this.#statusDue) return;
    clearImmediate(this.#statusDue);
    this.#statusDue = undefined;
    this.emit({ type: "status", status: this.status() });
  }

  #pinSize(id: number): number {
    const pin = !this.#pinSizes.has(id) && pinOf(this.agent.state.journal.get(id));
    if (pin) this.#pinSizes.set(id, pinTokens(pin));
    return this.#pinSizes.get(id) ?? 0;
  }

  #inForce(): number[] {
    return this.agent.state.window.compactions.map(({ entry }) => entry.id);
  }

  #show(entry: Entry): void {
    const { state, live } = this.agent;
    const row = rowOf(entry, state);
    const replaces = row && live.takeReplaced();
    if (row) this.emit({ type: "row", row, ...(replaces && { replaces }) });
    if (entry.type === "choice") this.#title = undefined;
    if (entry.type === "rewind") this.emit({ type: "reset" });
    if (["compaction", "revision", "check", "undo", "rewind"].includes(entry.type)) this.#updateCards(entry);
    if (["compaction", "memory", "pin", "undo", "rewind"].includes(entry.type)) this.emit({ type: "memory" });
    this.statusChanged();
  }

  #updateCards(cause: Entry): void {
    const { state } = this.agent;
    const affected = new Set([...this.#cardsInForce, ...this.#inForce()]);
    this.#cardsInForce = this.#inForce();
    for (const id of affected) {
      const entry = id !== cause.id && cause.type !== "rewind" ? state.journal.get(id) : undefined;
      if (entry?.type === "compaction") this.emit({ type: "card", row: cardOf(entry, state) });
    }
  }
}
