import { join } from "node:path";
import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { StartSource } from "../agent/briefing";
import type { Host } from "../agent/host";
import { reportFailure } from "../agent/report-failure";
import { REAL_CLOCK } from "../base/clock";
import { messageOf, PlainError } from "../base/errors";
import type { ChoiceEntry } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import { chatFolder, newChatId } from "../journal/folders";
import { JOURNAL_FILE, Journal } from "../journal/journal";
import { Project } from "../project/project";
import { askUserTool } from "../tools/ask-user";
import { Jobs } from "../workspace/jobs";
import { AgentView } from "./agent-view";
import { Asks } from "./asks";
import { Changes } from "./changes";
import { resumeOfferOf } from "./forecast";
import { Memory } from "./memory";
import { mendAfterCrash, type OpenJournal, openJournal, reportDamage, takeLock } from "./open-journal";
import { presentPlanTool } from "./present-plan";
import { autocompactCommand, builtInCommands, FRONT_END_COMMANDS, mcpCommand, parseCommand } from "./slash-commands";
import { Subagents } from "./subagents";
import { submitPrompt } from "./submit-prompt";
import type { ChatEvent, ChatStatus, Prompt, RowPage, SlashCommand, TurnEnd } from "./view";

export type Sent = { ended: Promise<TurnEnd> } | { command: (typeof FRONT_END_COMMANDS)[number]; argument: string };

/** One chat: all that a front end needs. Its methods throw a `PlainError` for what the user should be told. */
export class Chat {
  readonly memory: Memory;
  readonly changes: Changes;
  readonly #view: AgentView;
  readonly #agent: Agent;
  readonly #subagents = new Subagents(() => this.#agent.scope);
  readonly #listeners = new Set<(event: ChatEvent) => void>();
  readonly #closing = new AbortController();
  /** Prompts are stored in the order that they were sent, however long their attachments take. */
  #intake: Promise<unknown> = Promise.resolve();
  #resumeOffer: ChatStatus["resumeOffer"];

  static create(host: Host, source: "startup" | "clear" = "startup"): Chat {
    const id = newChatId();
    return new Chat(host, id, { journal: new Journal(chatFolder(host.home, id), "create") }, source);
  }

  static async open(host: Host, id: string): Promise<Chat> {
    const chat = new Chat(host, id, openJournal(host.home, id), "resume");
    if (chat.opened.readOnly) return chat;
    try {
      mendAfterCrash(chat.#agent);
    } catch (error) {
      chat.opened.readOnly = messageOf(error);
    }
    chat.#resumeOffer = resumeOfferOf(chat.#agent.scope);
    return chat;
  }

  private constructor(
    host: Host,
    readonly id: string,
    private readonly opened: OpenJournal,
    start: StartSource,
  ) {
    const { journal } = opened;
    const changed = () => this.#view.statusChanged();
    const asks = new Asks(host, changed);
    const warn = (text: string) => !opened.readOnly && this.#agent.scope.state.notify("warning", text);
    const project = new Project(host, { id, transcriptPath: join(journal.folder, JOURNAL_FILE) }, warn);
    this.#view = new AgentView(
      id,
      {
        services: { host, clock: host.clock ?? REAL_CLOCK, project, jobs: new Jobs(changed), ask: asks.ask },
        journal,
        start,
        moreTools: (scope) => [askUserTool(asks.ask), presentPlanTool(scope), this.#subagents.tool],
        onCreate: () => {
          opened.release ??= takeLock(journal.folder);
        },
      },
      (event) => {
        for (const listener of this.#listeners) listener(event);
      },
      () => ({
        readOnly: opened.readOnly,
        resumeOffer: this.#resumeOffer,
        ...(asks.waiting && { activity: "asking" }),
      }),
    );
    this.#agent = this.#view.agent;
    this.#agent.scope.state.listeners.add(({ type }) => {
      if (type === "user" || type === "compaction" || type === "rewind") this.#resumeOffer = undefined;
    });
    this.memory = new Memory(this.#agent, () => this.#writable(), this.#closing.signal);
    this.changes = new Changes(this.#agent, () => this.#writable());
  }

  on(listener: (event: ChatEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  status(): ChatStatus {
    return this.#view.status();
  }

  /** Call when the settings or the connection have changed. */
  async refresh(): Promise<void> {
    const { meter, settings } = this.#agent.scope;
    await meter.describe(settings().model);
    this.#agent.reducer.forgetFailures();
    this.#view.statusChanged();
    this.#view.flush();
  }

  /** The newest page, or the one before entry `before`. */
  rows(before?: number): RowPage {
    return this.#view.rows(before);
  }

  agentRows(agent: string, before?: number): RowPage & { status: ChatStatus } {
    return this.#subagents.look(agent, (view) => ({ ...view.rows(before), status: view.status() }));
  }

  /** The whole of an entry, with the parts of long output that were never sent. */
  textOf(id: number, agent?: string): string {
    const read = (view: AgentView) => {
      const { journal } = view.agent.scope.state;
      const entry = journal.get(id);
      return entry ? entryText(entry, journal.blobs.text) : "";
    };
    return agent ? this.#subagents.look(agent, read) : read(this.#view);
  }

  async slashCommands(): Promise<SlashCommand[]> {
    const builtIn = builtInCommands();
    const skills = await this.#agent.scope.project.skills();
    return [...builtIn, ...skills.filter((skill) => !builtIn.some(({ name }) => name === skill.name.toLowerCase()))];
  }

  /** Resolves once the prompt is stored, or queued if the agent is working. */
  send(prompt: Prompt): Promise<Sent> {
    const sent = this.#intake.then(() => this.#take(prompt));
    this.#intake = sent.catch(() => {});
    return sent;
  }

  /** Goes on after a pause or a failure, without a new prompt. */
  async resume(): Promise<TurnEnd> {
    this.#writable();
    const { state } = this.#agent.scope;
    if (state.window.items.length === 0 && state.queue.size === 0)
      throw new PlainError(t("There is nothing to continue."));
    return this.#flushed(this.#agent.running ?? this.#agent.run());
  }

  stop(): void {
    this.#agent.stop();
  }

  /** Takes a queued message back, and gives its text. */
  unqueue(id: number): string {
    this.#writable();
    const { state } = this.#agent.scope;
    const queued = state.queue.get(id);
    if (!queued) throw new PlainError(t("That message has already been sent."));
    state.append({ type: "dequeued", target: id });
    return queued.text;
  }

  /** For this chat alone. Without a choice, it follows the settings. */
  async choose(choice: Omit<ChoiceEntry, "type">): Promise<void> {
    this.#writable();
    this.#agent.scope.state.append({ type: "choice", ...choice });
    if (choice.model) await this.refresh();
    this.#view.flush();
  }

  stopJob(id: number): Promise<void> {
    return this.#agent.scope.jobs.stop(id);
  }

  dismissResumeOffer(): void {
    this.#resumeOffer = undefined;
    this.#agent.reducer.resumeInFull = true;
    this.#view.statusChanged();
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const { jobs, project, state } = this.#agent.scope;
    this.#closing.abort();
    this.#agent.reducer.compactor.cancel("quietly");
    this.#agent.stop();
    await this.#intake;
    await this.#agent.running;
    await Promise.allSettled([jobs.stopAll(), project.close(), state.journal.sync()]);
    this.#view.flush();
    this.#listeners.clear();
    state.journal.close();
    this.opened.release?.();
  }

  async #take(prompt: Prompt): Promise<Sent> {
    const agent = this.#agent;
    const { scope } = agent;
    const { name, argument = "" } = parseCommand(prompt.text) ?? {};
    const command = FRONT_END_COMMANDS.find((known) => known === name);
    if (command) return { command, argument };
    this.#writable();
    const ended = (work: Promise<TurnEnd>) => ({ ended: this.#flushed(work) });
    const aside = (work: Promise<void>) =>
      ended(
        work.then(
          (): TurnEnd => ({ kind: "done" }),
          (error) => reportFailure(scope, error),
        ),
      );
    if (name === "compact") return ended(this.memory.compact({ focus: argument }));
    if (name === "autocompact") return aside(autocompactCommand(agent, argument));
    if (name === "mcp") return aside(mcpCommand(agent, argument, this.#closing.signal));
    reportDamage(scope.state);
    const turn = await submitPrompt(agent, prompt, () => this.#writable());
    return ended(turn.ended);
  }

  /** The status that goes with the end of a turn arrives before it. */
  #flushed(turn: Promise<TurnEnd>): Promise<TurnEnd> {
    return turn.finally(() => this.#view.flush());
  }

  #writable(): void {
    if (this.opened.readOnly) throw new PlainError(this.opened.readOnly);
    if (this.#closing.signal.aborted) throw new PlainError(t("This chat has been closed."));
  }
}
