import * as z from "zod/mini";
import type { Agent } from "../agent/agent";
import { liveKeyOf } from "../agent/run-calls";
import { memoryOf } from "../compaction/memory/corrections";
import { isInstruction } from "../compaction/memory/items";
import { is, sentText } from "../context/items";
import { agentFolder, agentNames } from "../journal/folders";
import { Journal } from "../journal/journal";
import type { NamedAgent } from "../project/named-agents";
import { type CallContext, defineTool, type Tool, type ToolOutput } from "../tools/tool";
import { recordCall } from "./agent-calls";
import { AgentView } from "./agent-view";
import type { ChatEvent } from "./view";

/** Agents that take one task each into a fresh context. Only their reports return. */
export class Subagents {
  readonly tool = defineTool({
    name: "agent",
    description:
      "Give a self-contained task, with the user's rules for it, to a subagent with a fresh context; only its report returns. Several can run at once.",
    input: z.object({ task: z.string().check(z.minLength(1)) }),
    parallel: true,
    target: ({ task }) => task,
    prepare: async ({ task }, context) => ({ access: { kind: "none" }, run: () => this.#run(task, context) }),
  });
  readonly #running = new Map<string, AgentView>();

  constructor(
    private readonly parent: () => Agent,
    private readonly emit: (event: ChatEvent) => void,
  ) {}

  /** Where there are named subagents, the tool lists them and takes a name. */
  async withNames(tools: Tool[]): Promise<Tool[]> {
    const named = await this.parent().services.project.agents.toolFor(this.tool, (task, role, context) =>
      this.#run(task, context, role),
    );
    return tools.map((tool) => (tool === this.tool ? named : tool));
  }

  /** Looks at a subagent, running or finished. */
  look<Result>(name: string, at: (view: AgentView) => Result): Result {
    const running = this.#running.get(name);
    if (running) return at(running);
    const view = this.#open(name, "read");
    try {
      return at(view);
    } finally {
      view.agent.state.journal.close();
    }
  }

  stop(name: string): void {
    this.#running.get(name)?.agent.stop();
  }

  #open(name: string, mode: "create" | "read", role?: NamedAgent): AgentView {
    const parent = this.parent();
    const { ask } = parent.services;
    const journal = new Journal(agentFolder(parent.state.journal.folder, name), mode);
    const askAs: typeof ask = ask && ((question, signal) => ask({ ...question, agent: name }, signal));
    const options = {
      services: { ...parent.services, ask: askAs },
      journal,
      parent,
      adaptTools: role?.narrow,
      instructions: role?.instructions,
    };
    return new AgentView(name, options, (event) => this.emit({ type: "agent", agent: name, event }));
  }

  async #run(task: string, { callId, signal }: CallContext, role?: NamedAgent): Promise<ToolOutput> {
    const parent = this.parent();
    const taken = agentNames(parent.state.journal.folder).map((name) => Number(name.slice(1)) || 0);
    const name = `a${Math.max(0, ...taken) + 1}`;
    const view = this.#open(name, "create", role);
    const { agent } = view;
    const { state } = agent;
    const stop = () => agent.stop();
    const row = parent.live.rows.get(liveKeyOf(callId));
    try {
      this.#running.set(name, view);
      signal.addEventListener("abort", stop);
      state.listeners.add((entry) => "bill" in entry && parent.state.recordSpend("agent", entry.bill));
      state.create();
      recordCall(parent.state.journal.folder, name, callId);
      if (row?.kind === "tool") parent.live.show({ ...row, agent: name });
      for (const { id, text } of memoryOf(parent.state.window).filter(isInstruction))
        state.append({ type: "memory", item: id, text });
      state.append({ type: "user", origin: "prompt", text: task.trim() || "(no task given)" });
      const end = await agent.run();
      const blocks = state.window.items.findLast(is("assistant"))?.blocks ?? [];
      const report = blocks
        .filter((block) => block.type === "text")
        .map(sentText)
        .join("\n");
      const why = "message" in end ? end.message : "The user stopped it.";
      const text = end.kind === "done" ? report : `The subagent did not finish. ${why}\n${report}`;
      return { text, failed: end.kind !== "done", keep: true, facts: { agent: name } };
    } finally {
      signal.removeEventListener("abort", stop);
      agent.compaction.close();
      view.flush();
      this.#running.delete(name);
      await state.journal.sync().finally(() => state.journal.close());
    }
  }
}
