import { join } from "node:path";
import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { StartSource } from "../agent/briefing";
import type { Host } from "../agent/host";
import type { TurnEnd } from "../agent/report-failure";
import { TaskQueue } from "../base/async";
import { REAL_CLOCK } from "../base/clock";
import { messageOf, PlainError } from "../base/errors";
import { excerpt } from "../base/text";
import type { ChoiceEntry } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import { chatFolder, newChatId } from "../journal/folders";
import { JOURNAL_FILE, Journal } from "../journal/journal";
import { KnownSecrets } from "../permissions/known-secrets";
import { Permissions } from "../permissions/permissions";
import { Project } from "../project/project";
import type { Notify } from "../project/project-host";
import { askUserTool } from "../tools/ask-user";
import { type JobEnd, Jobs } from "../workspace/jobs";
import type { SandboxStatus } from "../workspace/sandbox/sandbox";
import { AgentView } from "./agent-view";
import { Asks } from "./asks";
import { draftOf } from "./attachments";
import { Changes } from "./changes";
import { resumeOfferOf } from "./forecast";
import { sandboxLabel } from "./labels";
import { Memory } from "./memory";
import { type OpenJournal, openJournal, recoverFromCrash, reportDamage, takeLock } from "./open-journal";
import { openSandbox } from "./open-sandbox";
import { presentPlanTool } from "./present-plan";
import { notifySetup, Setup } from "./setup";
import { builtInCommands, parseCommand, type TerminalCommand } from "./slash-commands";
import { Subagents } from "./subagents";
import { submitPrompt } from "./submit-prompt";
import type { ChatEvent, ChatStatus, Prompt, RowPage, SlashCommand } from "./view";

export type Sent = { ended: Promise<TurnEnd> } | { command: TerminalCommand; argument: string };

/** One chat: all that a front end needs. Its methods throw a `PlainError` for what the user should be told. */
export class Chat {
  readonly memory: Memory;
  readonly changes: Changes;
  readonly setup: Setup;
  readonly #view: AgentView;
  readonly #agent: Agent;
  readonly #listeners = new Set<(event: ChatEvent) => void>();
  readonly #emit = (event: ChatEvent) => {
    for (const listener of this.#listeners) listener(event);
  };
  readonly #subagents = new Subagents(() => this.#agent, this.#emit);
  readonly #closing = new AbortController();
  #toldUnconfined = false;
  /** Prompts are stored in the order that they were sent, however long their attachments take. */
  readonly #intake = new TaskQueue();
  /** Ends the hooks that are checking a prompt. */
  #submitting: AbortController | undefined;
  #resumeOffer: ChatStatus["resumeOffer"];

  static create(host: Host, source: "startup" | "clear" = "startup"): Chat {
    const id = newChatId();
    return new Chat(host, id, { journal: new Journal(chatFolder(host.home, id), "create") }, source);
  }

  /** With `readOnly`, which says why, no lock is taken. */
  static async open(host: Host, id: string, { readOnly }: { readOnly?: string } = {}): Promise<Chat> {
    const chat = new Chat(host, id, openJournal(host, id, readOnly), "resume");
    if (chat.opened.readOnly) return chat;
    try {
      await chat.#agent.checkpoints.recover();
      recoverFromCrash(chat.#agent);
    } catch (error) {
      chat.opened.readOnly = messageOf(error);
    }
    chat.#resumeOffer = resumeOfferOf(chat.#agent.meter);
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
    const asks = new Asks(host, changed, () => this.#agent.running);
    const warn = (text: string) => !opened.readOnly && this.#agent.state.notify("warning", text);
    const notify: Notify = (...notice) => !opened.readOnly && notifySetup(this.#agent, ...notice);
    const project = new Project(host, { id, transcriptPath: join(journal.folder, JOURNAL_FILE) }, notify);
    const [permissions, secrets] = [
      new Permissions(host, project.settings, warn),
      new KnownSecrets(host.workspace.roots),
    ];
    const sandbox = openSandbox({ host, permissions, ask: asks.ask, warn, checked: () => this.#sandboxChecked() });
    this.#view = new AgentView(
      id,
      {
        services: {
          host,
          clock: host.clock ?? REAL_CLOCK,
          project,
          jobs: new Jobs(changed, (end) => this.#jobEnded(end)),
          ask: asks.ask,
          permissions,
          sandbox,
          secrets,
        },
        journal,
        start,
        moreTools: (agent) => [askUserTool(asks.ask), presentPlanTool(agent), this.#subagents.tool],
        adaptTools: (tools) => this.#subagents.withNames(tools),
        onCreate: () => {
          opened.release ??= takeLock(journal.folder, host.name);
        },
      },
      this.#emit,
      () => ({
        readOnly: opened.readOnly,
        resumeOffer: this.#resumeOffer,
        sandbox: sandbox.status,
        ...(asks.waiting > 0 && { activity: "asking", questions: asks.waiting }),
      }),
    );
    this.#agent = this.#view.agent;
    this.#agent.state.listeners.add(({ type }) => {
      if (type === "user" || type === "compaction" || type === "rewind") this.#resumeOffer = undefined;
    });
    this.setup = new Setup(this.#agent, this.#closing.signal);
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
    const { meter, state, head, compaction, services } = this.#agent;
    if (services.ask) void this.checkSandbox();
    // A chat that has not begun shows what its first request will start with.
    await Promise.all([meter.describe(), state.journal.lastId === 0 && head.check()]);
    compaction.forgetFailures();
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
      const { journal } = view.agent.state;
      const entry = journal.get(id);
      return entry ? entryText(entry, journal.blobs.text) : "";
    };
    return agent ? this.#subagents.look(agent, read) : read(this.#view);
  }

  async slashCommands(): Promise<SlashCommand[]> {
    const { host, project } = this.#agent.services;
    const builtIn = builtInCommands(host.terminal);
    const skills = (await project.skills()).filter(({ name }) => !builtIn.has(name.toLowerCase()));
    return [...[...builtIn].map(([name, { describe }]) => ({ name, ...describe() })), ...skills];
  }

  /** Resolves once the prompt is stored, or queued if the agent is working. */
  send(prompt: Prompt): Promise<Sent> {
    return this.#intake.run(() => this.#take(prompt));
  }

  /** Goes on after a pause or a failure, without a new prompt. */
  async resume(): Promise<TurnEnd> {
    this.#writable();
    const { state } = this.#agent;
    if (state.standing("user").length === 0 && state.queue.size === 0)
      throw new PlainError(t("There is nothing to continue."));
    return this.#flushed(this.#agent.running ?? this.#agent.run());
  }

  stop(): void {
    this.#submitting?.abort(new PlainError(t("The message was not sent.")));
    this.#agent.stop();
  }

  /** Takes a queued message back, and gives it with its attachments. */
  unqueue(id: number): Prompt {
    this.#writable();
    const { state } = this.#agent;
    const queued = state.queue.get(id);
    if (!queued) throw new PlainError(t("That message has already been sent."));
    state.append({ type: "dequeued", target: id });
    return draftOf([queued], state.journal.blobs);
  }

  /** For this chat alone. Without a choice, it follows the settings. */
  async choose(choice: Omit<ChoiceEntry, "type">): Promise<void> {
    this.#writable();
    if (choice.model) await this.#checkModelId(choice.model);
    const { state } = this.#agent;
    const isNew = Object.entries(choice).some(
      ([key, value]) => value && value !== state.choice[key as keyof typeof choice],
    );
    if (isNew) state.append({ type: "choice", ...choice });
    if (choice.model) await this.refresh();
    if (choice.mode && choice.mode !== "auto") this.#toldUnconfined = false;
    if (choice.mode === "auto") this.#warnIfUnconfined(await this.checkSandbox());
    this.#view.flush();
  }

  /** Finds out whether there is a sandbox, which the status then says too. */
  checkSandbox(): Promise<SandboxStatus> {
    return this.#agent.services.sandbox.check();
  }

  stopJob(id: number): Promise<void> {
    return this.#agent.services.jobs.stop(id);
  }

  /** Its latest output. */
  jobOutput(id: number): string {
    return this.#agent.state.redact(this.#agent.services.jobs.get(id)?.recent() ?? "");
  }

  /** The turn goes on without this subagent. */
  stopAgent(name: string): void {
    this.#subagents.stop(name);
  }

  dismissResumeOffer(): void {
    this.#resumeOffer = undefined;
    this.#agent.compaction.resumeInFull = true;
    this.#view.statusChanged();
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const { state } = this.#agent;
    const { jobs, project, sandbox } = this.#agent.services;
    this.#closing.abort();
    this.#agent.compaction.close();
    this.stop();
    await this.#intake.drained();
    await this.#agent.running;
    await Promise.allSettled([
      jobs.stopAll().finally(() => sandbox.close()),
      project.close(),
      this.#agent.checkpoints.close(),
      state.journal.sync(),
    ]);
    this.#view.flush();
    this.#listeners.clear();
    state.journal.close();
    this.opened.release?.();
  }

  async #take(prompt: Prompt): Promise<Sent> {
    const agent = this.#agent;
    const { name = "", argument = "" } = parseCommand(prompt.text) ?? {};
    const command = builtInCommands(agent.services.host.terminal).get(name);
    if (command && !command.run) return { command: name as TerminalCommand, argument };
    this.#writable();
    const ended = (work: Promise<TurnEnd>) => ({ ended: this.#flushed(work) });
    const work = command?.run?.({ agent, memory: this.memory, closing: this.#closing.signal }, argument);
    if (work)
      return ended(
        work.then(
          (end) => end ?? { kind: "done" },
          (error) => agent.report(error),
        ),
      );
    reportDamage(agent.state);
    // Attachments are subject to the project's rules too.
    await agent.services.permissions.guards();
    this.#submitting = new AbortController();
    const turn = await submitPrompt(agent, prompt, () => this.#writable(), this.#submitting.signal);
    return ended(turn.ended);
  }

  /** A server may take models that it does not list, so only what cannot be an id is looked up. */
  async #checkModelId(id: string): Promise<void> {
    if (/^[\w.:/@+[\]~-]+$/.test(id)) return;
    const listed = await this.#agent.services.host.models.list().catch(() => []);
    if (!listed.some((model) => model.id === id))
      throw new PlainError(t('"{0}" is not a model id. Send /model alone to see the models.', id));
  }

  #sandboxChecked(): void {
    if (this.#closing.signal.aborted) return;
    const { mode, sandbox } = this.status();
    // The mode came from the settings, and the first command is about to run.
    if (mode === "auto" && sandbox && this.#agent.running) this.#warnIfUnconfined(sandbox);
    this.#view.statusChanged();
  }

  #warnIfUnconfined(sandbox: SandboxStatus): void {
    if (sandbox.on || this.#toldUnconfined || this.#closing.signal.aborted) return;
    this.#toldUnconfined = true;
    const text = t("Commands will run without asking, with all your rights. {0}", sandboxLabel(sandbox));
    this.#agent.state.notify("warning", text);
  }

  #jobEnded({ id, command, exitCode, stopped }: JobEnd): void {
    if (this.#closing.signal.aborted) return;
    const { state, briefing, services, running } = this.#agent;
    try {
      const text = t("Job {0} ({1}) ended with exit code {2}.", id, excerpt(command, 80), exitCode);
      if (!stopped) state.notify(exitCode === 0 ? "info" : "warning", text);
      // Stored now, as the chat may be closed before its next turn.
      if (!running) for (const news of services.jobs.takeNews()) briefing.tell("reminder", news);
    } catch (error) {
      this.#agent.report(error);
    }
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
