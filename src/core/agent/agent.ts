import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import type { Settings } from "../base/settings";
import type { TurnEnd } from "../chat/view";
import { Reducer } from "../compaction/reducer";
import { ChatState } from "../context/chat-state";
import { Meter } from "../context/meter";
import { interrupted } from "../context/window";
import { FORMAT } from "../journal/entries";
import type { Journal } from "../journal/journal";
import { AgentNotes } from "../notes/agent-notes";
import { recallTool } from "../recall/recall-tool";
import type { Tool } from "../tools/tool";
import { specOf } from "../tools/tool-spec";
import { workspaceTools } from "../tools/workspace-tools";
import { Briefing, type StartSource } from "./briefing";
import type { Live } from "./live";
import { runLoop } from "./loop";
import { reportFailure } from "./report-failure";
import type { Scope, Services } from "./scope";
import { systemPrompt } from "./system-prompt";

export interface AgentOptions {
  services: Services;
  journal: Journal;
  /** Set for a subagent. */
  parent?: Scope;
  start?: StartSource;
  /** Tools besides those that every agent has. */
  moreTools?(scope: () => Scope): Tool[];
  onCreate?(): void;
}

/** One journal with its loop and its compaction: a chat's own agent, or a subagent. */
export class Agent {
  readonly scope: Scope;
  readonly reducer: Reducer;
  readonly briefing: Briefing;
  readonly tools: Tool[];
  #running: { abort: AbortController; ended: Promise<TurnEnd> } | undefined;

  constructor({ services, journal, parent, start, moreTools, onCreate }: AgentOptions, live: Live) {
    const { host, clock, project, jobs } = services;
    const { workspace } = host;
    const [last] = journal.latest("assistant", "user", "result");
    const notes = new AgentNotes(
      workspace,
      () => host.settings().notesPath,
      last?.at,
      (text) => state.notify("warning", text),
    );
    this.tools = [
      ...workspaceTools(jobs),
      notes.tool,
      recallTool(journal),
      ...project.tools,
      ...(moreTools?.(() => this.scope) ?? []),
    ];
    const system = systemPrompt(workspace, parent ? "subagent" : "chat");
    const head = {
      type: "chat" as const,
      format: FORMAT,
      workspace: workspace.root,
      system,
      tools: this.tools.map(specOf),
    };
    const state = new ChatState(journal, { clock, head, onCreate, keys: () => host.keys?.() ?? [] });
    const settings = () => (parent ? subagentSettings(parent.settings()) : withChoices(host.settings(), state));
    const meter = new Meter(host, state, settings);
    this.scope = { ...services, state, chatState: parent?.state ?? state, meter, notes, live, settings };
    this.reducer = new Reducer(this.scope);
    this.briefing = new Briefing(this.scope, start);
  }

  /** The end of the work under way, if there is any. */
  get running(): Promise<TurnEnd> | undefined {
    return this.#running?.ended;
  }

  /** Runs the loop, or `work` in its place, and then whatever was queued meanwhile. Never rejects. */
  run(work: (signal: AbortSignal) => Promise<TurnEnd | undefined> = (signal) => this.loop(signal)): Promise<TurnEnd> {
    if (this.#running) throw new PlainError(t("The agent is working. Stop it first, or wait until it has finished."));
    const abort = new AbortController();
    const ended = Promise.resolve().then(() => this.#work(work, abort.signal));
    this.#running = { abort, ended };
    this.scope.live.set({ working: true });
    return ended;
  }

  async loop(signal: AbortSignal): Promise<undefined> {
    try {
      this.answerOpenCalls();
      await runLoop(this, signal);
    } finally {
      if (this.scope.state.window.open.size === 0) this.reducer.compactor.setInStep(false);
    }
  }

  stop(): void {
    this.#running?.abort.abort();
    this.reducer.compactor.cancel();
  }

  /** A crash or a full disk can leave calls without a result. They are never run again unasked. */
  answerOpenCalls(): void {
    const { state } = this.scope;
    for (const call of [...state.window.open.values()]) state.append(interrupted(call));
    this.reducer.compactor.setInStep(false);
  }

  async #work(work: (signal: AbortSignal) => Promise<TurnEnd | undefined>, signal: AbortSignal): Promise<TurnEnd> {
    const { state, live } = this.scope;
    try {
      const end = await work(signal);
      while (state.queue.size > 0 && !signal.aborted) await this.loop(signal);
      return signal.aborted ? { kind: "stopped" } : (end ?? { kind: "done" });
    } catch (error) {
      return signal.aborted ? { kind: "stopped" } : reportFailure(this.scope, error);
    } finally {
      this.#running = undefined;
      state.journal.syncSoon();
      live.set({ working: false, waiting: false });
    }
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
