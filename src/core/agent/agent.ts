import { basename } from "node:path";
import { t } from "@vscode/l10n";
import type { Clock } from "../base/clock";
import { PlainError } from "../base/errors";
import type { Settings } from "../base/settings";
import { CompactionController } from "../compaction/controller";
import { Drafter } from "../compaction/draft";
import { ChatState } from "../context/chat-state";
import { Meter } from "../context/meter";
import { interrupted } from "../context/window";
import type { Journal } from "../journal/journal";
import type { ToolCall } from "../models/messages";
import { AgentNotes } from "../notes/agent-notes";
import type { KnownSecrets } from "../permissions/known-secrets";
import type { Permissions } from "../permissions/permissions";
import { AgentHooks } from "../project/hook-agent";
import type { Project } from "../project/project";
import { recallTool } from "../recall/recall-tool";
import type { AskUser } from "../tools/ask";
import type { Tool } from "../tools/tool";
import { workspaceTools } from "../tools/workspace-tools";
import type { Jobs } from "../workspace/jobs";
import type { Sandbox } from "../workspace/sandbox/sandbox";
import { Briefing, type StartSource } from "./briefing";
import { Checkpoints } from "./checkpoints/checkpoints";
import { Gate } from "./gate";
import { blankHead, Head } from "./head";
import type { Host } from "./host";
import type { Live } from "./live";
import { ModelCaller } from "./model-caller";
import { Replies } from "./replies";
import { reportFailure, type TurnEnd } from "./report-failure";
import { CallRunner, targetOf } from "./run-calls";
import { systemPrompt } from "./system-prompt";
import { Turn, type TurnParts } from "./turn";
import { TurnLimits } from "./turn-limits";
import { webSearchTool } from "./web-search";

/** What a chat shares with its subagents. */
export interface Services {
  host: Host;
  clock: Clock;
  project: Project;
  jobs: Jobs;
  sandbox: Sandbox;
  permissions: Permissions;
  secrets: KnownSecrets;
  /** Missing when there is nobody to ask. */
  ask?: AskUser;
}

export interface AgentOptions {
  services: Services;
  journal: Journal;
  /** Set for a subagent. */
  parent?: Agent;
  start?: StartSource;
  /** Tools besides those that every agent has. */
  moreTools?(agent: Agent): Tool[];
  /** Has the last word on the tools, each time that they are listed. */
  adaptTools?(tools: Tool[]): Tool[] | Promise<Tool[]>;
  /** A named subagent's own. */
  instructions?: string;
  onCreate?(): void;
}

/** One journal with its loop and its compaction: a chat's own agent, or a subagent. The parts are put together here. */
export class Agent {
  readonly services: Services;
  readonly state: ChatState;
  readonly meter: Meter;
  readonly notes: AgentNotes;
  /** A subagent's changes to files belong to its chat. */
  readonly checkpoints: Checkpoints;
  readonly hooks: AgentHooks;
  readonly head: Head;
  readonly briefing: Briefing;
  readonly caller: ModelCaller;
  readonly drafter: Drafter;
  readonly compaction: CompactionController;
  readonly #parts: TurnParts;
  readonly #parent: Agent | undefined;
  readonly #tools: Tool[];
  private limits: TurnLimits | undefined;
  #running: { abort: AbortController; ended: Promise<TurnEnd> } | undefined;

  constructor(
    {
      services,
      journal,
      parent,
      start,
      moreTools,
      adaptTools = (tools) => tools,
      instructions,
      onCreate,
    }: AgentOptions,
    readonly live: Live,
  ) {
    const { host, clock, project, jobs } = services;
    const { workspace } = host;
    const state = new ChatState(journal, {
      clock,
      head: blankHead(workspace.root),
      onCreate,
      keys: () => host.keys?.() ?? [],
    });
    const checkpoints = parent?.checkpoints ?? new Checkpoints(state, host, jobs);
    this.checkpoints = checkpoints;
    const settings = () => (parent ? subagentSettings(parent.meter.settings()) : withChoices(host.settings(), state));
    const meter = new Meter(state, settings, host);
    const [last] = journal.latest("assistant", "user", "result");
    const warn = (text: string) => state.notify("warning", text);
    const notes = new AgentNotes(workspace, () => host.settings().notesPath, last?.at, warn);
    [this.services, this.state, this.meter, this.notes, this.#parent] = [services, state, meter, notes, parent];

    const commands = { sandbox: services.sandbox, environment: (signal: AbortSignal) => project.environment(signal) };
    this.#tools = [
      ...workspaceTools(jobs, workspace, commands),
      notes.tool,
      recallTool(journal),
      ...(moreTools?.(this) ?? []),
    ];
    this.head = new Head(meter, {
      workspace: workspace.root,
      tools: async () => {
        const search = (await meter.describe()).webSearch ? [webSearchTool(meter, this.caller)] : [];
        return adaptTools([...this.#tools, ...search, ...(await project.offeredTools())]);
      },
      system: async () =>
        [await systemPrompt(host, parent ? "subagent" : "chat", clock.now()), instructions]
          .filter(Boolean)
          .join("\n\n"),
    });
    this.briefing = new Briefing(meter, project, notes, start);
    this.caller = new ModelCaller(meter, host, clock);
    const gate = new Gate({ ...services, checkpoints, notes, mode: () => settings().permissionMode });
    const agent = parent && basename(journal.folder);
    const mode = () => settings().permissionMode;
    this.hooks = new AgentHooks(project.hooks, { mode, agent, checkpoints, warn, redact: gate.redact });
    const sources = {
      workspace,
      project,
      notes,
      jobs,
      redact: gate.redactAfresh,
      changedPaths: () => checkpoints.changedPaths(),
    };
    this.drafter = new Drafter(meter, sources, (request, options) => this.caller.send(request, options));
    this.compaction = new CompactionController(meter, this.drafter, {
      ...live.summaryObserver(),
      log: (line) => host.log?.(line),
    });
    this.#parts = {
      ...{ meter, head: this.head, briefing: this.briefing, compaction: this.compaction, caller: this.caller },
      hooks: this.hooks,
      jobs: parent ? undefined : jobs,
      replies: new Replies(meter, this.caller, live),
      calls: new CallRunner({ meter, workspace, live, gate }),
    };
  }

  /** The end of the work under way, if there is any. */
  get running(): Promise<TurnEnd> | undefined {
    return this.#running?.ended;
  }

  /** Runs a turn, or `work` in its place, and then whatever was queued meanwhile. Never rejects. */
  run(work: (signal: AbortSignal) => Promise<TurnEnd | undefined> = (signal) => this.#turn(signal)): Promise<TurnEnd> {
    if (this.#running) throw new PlainError(t("The agent is working. Stop it first, or wait until it has finished."));
    const abort = new AbortController();
    const ended = Promise.resolve().then(() => this.#work(work, abort.signal));
    this.#running = { abort, ended };
    this.live.set({ startedAt: this.state.now, ended: undefined });
    return ended;
  }

  stop(): void {
    this.#running?.abort.abort();
    this.compaction.cancel();
  }

  /** A crash or a full disk can leave calls without a result. They are never run again unasked. */
  answerOpenCalls(): void {
    const target = (call: ToolCall) => targetOf(this.#tools, call, this.services.host.workspace);
    for (const call of [...this.state.window.open.values()])
      this.state.append({ ...interrupted(call), target: target(call) });
  }

  /** Tells the user why something failed. */
  report(error: unknown): TurnEnd {
    return reportFailure(error, this.state, this.live, (line) => this.services.host.log?.(line));
  }

  async #turn(signal: AbortSignal): Promise<undefined> {
    this.answerOpenCalls();
    this.limits = new TurnLimits(this.meter, this.#parent?.limits);
    await new Turn(this.#parts, this.limits, signal).run();
  }

  async #work(work: (signal: AbortSignal) => Promise<TurnEnd | undefined>, signal: AbortSignal): Promise<TurnEnd> {
    let end: TurnEnd = { kind: "stopped" };
    try {
      const given = await work(signal);
      do {
        while (this.state.queue.size > 0 && !signal.aborted) await this.#turn(signal);
        await this.#endTurn();
      } while (this.state.queue.size > 0 && !signal.aborted);
      if (!signal.aborted) end = given ?? { kind: "done" };
    } catch (error) {
      await this.#endTurn();
      if (!signal.aborted) end = this.report(error);
    }
    this.#running = undefined;
    this.state.journal.syncSoon();
    this.live.set({ startedAt: undefined, ended: end.kind });
    return end;
  }

  async #endTurn(): Promise<void> {
    if (!this.#parent) await this.checkpoints.endTurn();
  }
}

function withChoices(settings: Settings, { choice }: ChatState): Settings {
  const { model = settings.model, effort = settings.effort, mode = settings.permissionMode } = choice;
  return { ...settings, model, effort, permissionMode: mode };
}

const subagentSettings = (settings: Settings): Settings => ({
  ...settings,
  cacheLifetime: settings.subagentCacheLifetime,
});
