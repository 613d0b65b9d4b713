import { join } from "node:path";
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import type { PermissionMode } from "../base/settings";
import { findGuard, parseGuard } from "../permissions/guards";
import type { ClaudeSettings, SettingsFile } from "./claude-settings";
import type { Consent } from "./consent";
import { commandOf, type Hook, type HookConfig, type HookEvent, parseHooks } from "./hook-config";
import { type HookResult, runHook } from "./hook-run";
import { fingerprintOf } from "./hook-scripts";
import { asClaudeCall, fromClaudeInput, type HookedCall } from "./hook-tools";
import { type JsonConfig, parseJsonConfig } from "./json-config";
import { oncePerFile, type ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";
import { type SetupItem, sourceOf } from "./setup-report";

/** As Claude Code names them. */
const MODES = { plan: "plan", ask: "default", edits: "acceptEdits", auto: "auto" };

export interface ChatIdentity {
  id: string;
  transcriptPath: string;
}

interface HookSources {
  files: ProjectFiles;
  settings: ClaudeSettings;
  consent: Consent;
  /** The variables that the settings files add. */
  environment?(signal: AbortSignal): Promise<Record<string, string>>;
}

/** The state of the turn in which an event happens. `agent` is the id of a subagent. */
export interface HookTurn {
  mode: PermissionMode;
  agent?: string;
  /** Wraps the run of the hooks that are due, if there are any. */
  recording?<Result>(work: () => Promise<Result>): Promise<Result>;
  signal: AbortSignal;
}

type Source = SettingsFile & HookConfig;

/** The user's and the repository's hooks, and the events that run them. */
export class Hooks {
  private readonly ownConfig = oncePerFile((file) => parseJsonConfig(file.text, this.sources.files.complain(file)));
  private readonly parsed = new WeakMap<JsonConfig, HookConfig>();
  private readonly closing = new AbortController();

  constructor(
    private readonly host: ProjectHost,
    private readonly chat: ChatIdentity,
    private readonly sources: HookSources,
  ) {}

  /** Asks about the hooks of all events, so that the user is asked as a turn starts, and not hours into a task. */
  async offer(signal: AbortSignal): Promise<void> {
    const { files, disabledBy } = await this.read();
    if (!disabledBy) for (const source of files) await this.allowed(source, source.hooks, signal);
  }

  /** For the Set-up view. It asks nothing. */
  async list(): Promise<SetupItem[]> {
    const { files, disabledBy } = await this.read();
    const items: SetupItem[] = [];
    for (const source of files) {
      for (const hook of source.hooks) {
        const state = disabledBy
          ? { state: "off" as const, detail: t("disableAllHooks is set in {0}.", disabledBy.file.label) }
          : await this.stateOf(source, hook);
        items.push({ kind: "hook", name: hook.shown, source: sourceOf(source.file, hook.line), ...state });
      }
      for (const { name, detail, line } of source.unsupported)
        items.push({ kind: "hook", name, state: "unsupported", detail, source: sourceOf(source.file, line) });
    }
    return items;
  }

  /** What the hooks have for the new window. */
  async sessionStart(source: "startup" | "resume" | "clear" | "compact", signal: AbortSignal): Promise<string> {
    await this.offer(signal);
    return (await this.run("SessionStart", [source], { source }, { signal })).context ?? "";
  }

  async promptSubmitted(prompt: string, turn: HookTurn): Promise<HookResult> {
    const { files } = await this.read();
    if (!files.some(({ hooks }) => hooks.some(({ event }) => event === "UserPromptSubmit"))) return {};
    await this.offer(turn.signal);
    return this.run("UserPromptSubmit", [""], { prompt }, turn);
  }

  /** `input` is there if a hook has changed the call's input, and has to be checked like the model's. */
  async beforeTool(call: HookedCall, turn: HookTurn): Promise<HookResult & { input?: unknown }> {
    const result = await this.runForTool("PreToolUse", call, turn);
    return { ...result, input: result.updatedInput && fromClaudeInput(call, result.updatedInput) };
  }

  /** For a call that has succeeded. */
  afterTool(call: HookedCall, output: string, turn: HookTurn): Promise<HookResult> {
    return this.runForTool("PostToolUse", call, turn, output);
  }

  /** `again`: the agent is already going on because of one of these hooks. */
  stopping(reply: string, again: boolean, turn: HookTurn): Promise<HookResult> {
    return this.run("Stop", [""], { stop_hook_active: again, last_assistant_message: reply }, turn);
  }

  /** The message of the hooks that block the compaction, if any do. */
  async preCompact(trigger: "manual" | "auto", focus: string | undefined, signal: AbortSignal) {
    return (await this.run("PreCompact", [trigger], { trigger, custom_instructions: focus || null }, { signal })).block;
  }

  async postCompact(trigger: "manual" | "auto", summary: string, signal: AbortSignal): Promise<void> {
    await this.run("PostCompact", [trigger], { trigger, compact_summary: summary }, { signal });
  }

  /** Ends those that run in the background. */
  close(): void {
    this.closing.abort();
  }

  private runForTool(event: HookEvent, call: HookedCall, turn: HookTurn, output?: string): Promise<HookResult> {
    const { names, input } = asClaudeCall(call, this.host.workspace);
    const response =
      call.name === "run_command"
        ? { stdout: output, stderr: "", interrupted: false }
        : { success: true, filePath: input.file_path, content: output };
    const fields = { tool_name: names[0], tool_input: input, tool_use_id: call.id };
    const applies = (hook: Hook, root: string) => !hook.if || this.fitsRule(hook.if, root, names, input);
    return this.run(
      event,
      names,
      output === undefined ? fields : { ...fields, tool_response: response },
      turn,
      applies,
    );
  }

  /** A rule that cannot be judged counts as a match, so that a guard is never skipped. */
  private async fitsRule(rule: string, root: string, names: string[], input: Record<string, unknown>) {
    const guard = parseGuard({ effect: "ask", rule, file: "", root, base: root });
    const { command, file_path: path } = input;
    if (guard?.subject === "command" && typeof command === "string") {
      const { reachOf } = await import("../permissions/command-reach");
      return !!findGuard([guard], { command: reachOf(command, this.host.workspace.shell).commands });
    }
    if (guard?.subject === "edit" || guard?.subject === "read")
      return typeof path === "string" && names.includes("Read") === (guard.subject === "read") && guard.matches(path);
    return guard?.subject !== "command";
  }

  /** Runs the hooks that match one of `subjects` side by side, each command once. */
  private async run(
    event: HookEvent,
    subjects: string[],
    fields: object,
    { mode, agent, recording = (work) => work(), signal }: Partial<HookTurn> & { signal: AbortSignal },
    applies: (hook: Hook, root: string) => boolean | Promise<boolean> = () => true,
  ): Promise<HookResult> {
    const { files, disabledBy } = await this.read();
    const due = new Map<string, { hook: Hook; cwd: string }>();
    for (const source of disabledBy ? [] : files) {
      const matching: Hook[] = [];
      for (const hook of source.hooks)
        if (
          hook.event === event &&
          subjects.some((one) => hook.matcher.test(one)) &&
          (await applies(hook, source.root))
        )
          matching.push(hook);
      for (const hook of await this.allowed(source, matching, signal))
        due.set(`${source.root}\0${commandOf(hook)}`, { hook, cwd: source.root });
    }
    if (due.size === 0) return {};

    const { chat, sources, host } = this;
    const env = await sources.environment?.(signal);
    const common = { session_id: chat.id, transcript_path: chat.transcriptPath, hook_event_name: event };
    const start = () =>
      [...due.values()].flatMap(({ hook, cwd }) => {
        const input = `${JSON.stringify({ ...common, cwd, permission_mode: mode && MODES[mode], agent_id: agent, ...fields })}\n`;
        const options = { cwd, env, input, shell: host.workspace.shell, warn: sources.files.warn };
        if (!hook.async) return runHook(hook, { ...options, signal });
        runHook(hook, { ...options, signal: this.closing.signal }).catch(() => {});
        return [];
      });
    return combined(await recording(() => Promise.all(start())));
  }

  /** Weakest first. */
  private async read(): Promise<{ files: Source[]; disabledBy?: SettingsFile }> {
    const { host, sources } = this;
    const file = sources.files.readUnchecked(join(host.home, "hooks.json"));
    const config = file && (await this.ownConfig(file));
    const own: SettingsFile[] = file && config ? [{ scope: "personal", root: host.workspace.root, file, config }] : [];
    const files = [...own, ...(await sources.settings.all())].map((source) => {
      const parsed = this.parsed.get(source.config) ?? parseHooks(source.config);
      this.parsed.set(source.config, parsed);
      return { ...source, ...parsed };
    });
    const switchOf = ({ config }: SettingsFile) => config.get(["disableAllHooks"], z.boolean());
    // A folder that is not trusted cannot switch off the user's own guards.
    const last = files.findLast((one) => (one.scope === "personal" || host.trusted()) && switchOf(one) !== undefined);
    return { files, disabledBy: last && switchOf(last) ? last : undefined };
  }

  private async allowed(source: Source, hooks: Hook[], signal: AbortSignal): Promise<Hook[]> {
    if (source.scope === "personal" || hooks.length === 0) return hooks;
    const programs = await Promise.all(hooks.map((hook) => withFingerprint(hook, source.root)));
    return this.sources.consent.allowed(source.file, programs, signal);
  }

  private async stateOf(source: Source, hook: Hook): Promise<Pick<SetupItem, "state" | "detail">> {
    if (source.scope === "personal") return { state: "ready" };
    const state = await this.sources.consent.stateOf(source.file, await withFingerprint(hook, source.root));
    if (state === "approved") return { state: "ready" };
    if (state === "untrusted") return { state: "waiting", detail: t("This workspace is not trusted.") };
    return { state: "waiting", detail: state === "refused" ? t("It was not approved.") : t("It needs your approval.") };
  }
}

const withFingerprint = async (hook: Hook, root: string) => ({ ...hook, fingerprint: await fingerprintOf(hook, root) });

/** The strictest answer wins. */
function combined(results: HookResult[]): HookResult {
  const all = (field: "block" | "stop" | "context") =>
    results.flatMap((one) => one[field] || []).join("\n\n") || undefined;
  const verdicts = results.flatMap(({ verdict }) => verdict ?? []);
  return {
    block: all("block"),
    stop: all("stop"),
    context: all("context"),
    verdict: verdicts.find(({ decision }) => decision === "ask") ?? verdicts[0],
    updatedInput: results.findLast((one) => one.updatedInput)?.updatedInput,
  };
}
