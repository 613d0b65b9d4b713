import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import type { PermissionMode } from "../base/settings";
import { excerpt } from "../base/text";
import { TurnError } from "../context/turn-error";
import type { CallContext, PreparedCall, Tool } from "../tools/tool";
import { parseInput } from "../tools/tool-input";
import type { HookResult } from "./hook-run";
import type { HookedCall } from "./hook-tools";
import type { Hooks, HookTurn } from "./hooks";

/** Without a tool call between them. A hook whose condition can never be met must not keep the agent going. */
const MAX_STOP_BLOCKS = 8;

interface AgentParts {
  mode(): PermissionMode;
  /** The id of a subagent. */
  agent?: string;
  /** Hooks may change files, and a rewind has to cover that. */
  checkpoints: { duringCommand<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> };
  /** Takes the project's secrets out of a text. */
  redact(text: string): string;
  warn(text: string): void;
}

/** The hooks of one agent's turns. What they have for the model waits here until the step has ended. */
export class AgentHooks {
  private news: string[] = [];
  private stop?: string;
  private continued = false;
  private stopBlocks = 0;

  constructor(
    private readonly hooks: Hooks,
    private readonly parts: AgentParts,
  ) {}

  openTurn(): void {
    this.stop = undefined;
    this.continued = false;
    this.stopBlocks = 0;
  }

  /** What `UserPromptSubmit` hooks add to a message. Throws if one keeps it out of the chat. */
  async checkPrompt(text: string, signal: AbortSignal): Promise<string> {
    const { block, stop, context = "" } = await this.hooks.promptSubmitted(text, { mode: this.parts.mode(), signal });
    if (block ?? stop) throw new PlainError(t("A hook stopped this message: {0}", block ?? stop ?? ""));
    return this.parts.redact(context);
  }

  /** The tool with `PreToolUse` before each call, and `PostToolUse` after it. */
  around(tool: Tool): Tool {
    return {
      ...tool,
      prepare: (input, context) => {
        const { perform: unhooked } = context;
        const perform =
          unhooked &&
          (async (steps: PreparedCall[]) => {
            const hooked: PreparedCall[] = [];
            for (const step of steps) hooked.push(await this.aroundStep(step, context));
            return unhooked(hooked);
          });
        return this.prepare({ id: context.callId, name: tool.name, input }, context.signal, (changed) =>
          tool.prepare(changed ? parseInput(tool, changed) : input, { ...context, perform }),
        );
      },
    };
  }

  /** What the hooks have said during a step. */
  takeNews(): string {
    return this.parts.redact(this.news.splice(0).join("\n\n"));
  }

  throwIfStopped(): void {
    if (this.stop) throw new TurnError("paused", t("A hook ended the turn: {0}", this.stop), ["continue"]);
  }

  /** Whether a `Stop` hook has the agent go on. Its reason is then in the news. */
  async keepsGoing(reply: string, signal: AbortSignal): Promise<boolean> {
    if (this.parts.agent) return false;
    const { block, context, stop } = await this.hooks.stopping(reply, this.continued, this.turn(signal));
    const { warn } = this.parts;
    const reason = [block, context].filter(Boolean).join("\n\n");
    if (stop) warn(t("A hook ended the turn: {0}", stop));
    if (stop || !reason) return false;
    if (++this.stopBlocks > MAX_STOP_BLOCKS) {
      warn(t("A Stop hook objected {0} times in a row, so the turn ended anyway.", this.stopBlocks));
      return false;
    }
    warn(t("A Stop hook has the agent go on: {0}", excerpt(this.parts.redact(reason), 200)));
    this.continued = true;
    this.news.push(`A Stop hook says that you have not finished:\n${reason}`);
    return true;
  }

  private async prepare(
    call: HookedCall,
    signal: AbortSignal,
    prepare: (changedInput?: unknown) => Promise<PreparedCall>,
  ): Promise<PreparedCall> {
    this.stopBlocks = 0;
    const before = this.stop ? {} : await this.hooks.beforeTool(call, this.turn(signal));
    this.note("PreToolUse", call, { ...before, block: undefined });
    if (before.block) throw new PlainError(`Not run: a PreToolUse hook refused this call.\n${before.block}`);
    if (this.stop) throw new PlainError("Not run: a hook ended the turn.");
    const made = { ...call, input: before.input ?? call.input };
    if (before.input)
      this.note("PreToolUse", call, {
        context: `It changed the input to ${excerpt(JSON.stringify(before.input), 1000)}`,
      });
    const prepared = await prepare(before.input);
    return {
      ...prepared,
      hook: before.verdict,
      run: async (approval) => {
        const output = await prepared.run(approval);
        if (output.failed) return output;
        // The call has had its effect, so its result is kept even if the turn is stopped during the hook.
        const after = await this.hooks.afterTool(made, output.text, this.turn(signal)).catch(() => ({}));
        this.note("PostToolUse", made, after);
        return output;
      },
    };
  }

  /** A file that a tool changes on the way, as a rename does, is guarded like one that the model writes. */
  private async aroundStep(step: PreparedCall, { callId, signal }: CallContext): Promise<PreparedCall> {
    const { access } = step;
    if (access.kind !== "edit") return step;
    const call = { id: callId, name: "write_file", input: { path: access.path, content: access.after } };
    return this.prepare(call, signal, async (changed) => {
      if (changed)
        throw new PlainError(`Not run: a PreToolUse hook would change the edit to ${access.path}. Use edit_file.`);
      return step;
    });
  }

  private note(event: string, { name }: HookedCall, { block, context, stop }: HookResult): void {
    this.stop ??= stop;
    for (const text of [block, context]) if (text) this.news.push(`From a ${event} hook on ${name}:\n${text}`);
  }

  private turn(signal: AbortSignal): HookTurn {
    const { mode, agent, checkpoints } = this.parts;
    return { mode: mode(), agent, signal, recording: (work) => checkpoints.duringCommand(work, signal) };
  }
}
