import { join } from "node:path";
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { messageOf } from "../base/errors";
import { capOutput } from "../tools/cap-output";
import { runProcess } from "../workspace/runner";
import { inShell } from "../workspace/shell";
import type { Consent } from "./consent";
import { type Hook, type HookEvent, parseHooks } from "./hook-config";
import { oncePerFile, type ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";

const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];
const BLOCKING_EXIT = 2;
const MAX_CONTEXT_TOKENS = 4000;
const MAX_MESSAGE_TOKENS = 300;

const Reply = z.object({
  decision: z.nullish(z.string()),
  reason: z.nullish(z.string()),
  systemMessage: z.nullish(z.string()),
  hookSpecificOutput: z.nullish(z.object({ additionalContext: z.nullish(z.string()) })),
});

/** `block` is the hook's message, if it blocks. `context` is what it has for the model. */
export interface HookResult {
  block?: string;
  context?: string;
}

export interface ChatIdentity {
  id: string;
  transcriptPath: string;
}

export class Hooks {
  private readonly parse = oncePerFile((file) => parseHooks(file.text, this.files.complain(file)));

  constructor(
    private readonly host: ProjectHost,
    private readonly chat: ChatIdentity,
    private readonly files: ProjectFiles,
    private readonly consent: Consent,
  ) {}

  /** Runs the hooks that match `subject` side by side, each command once. One that fails only gives a warning. */
  async run(event: HookEvent, subject: string, input: object, signal: AbortSignal): Promise<HookResult[]> {
    const due = new Map<string, { hook: Hook; cwd: string }>();
    for (const { hook, cwd } of await this.allowed(signal))
      if (hook.event === event && hook.matcher.test(subject)) due.set(`${cwd}\0${hook.command}`, { hook, cwd });
    return Promise.all([...due.values()].map(({ hook, cwd }) => this.runOne(hook, cwd, input, signal)));
  }

  /** Those of all events, so that the user is asked as the chat starts, and not hours into a task. */
  private async allowed(signal: AbortSignal): Promise<{ hook: Hook; cwd: string }[]> {
    const { files, host } = this;
    const own = files.readUnchecked(join(host.home, "hooks.json"));
    const allowed = (own ? await this.parse(own) : []).map((hook) => ({ hook, cwd: host.workspace.root }));
    for (const cwd of host.workspace.roots)
      for (const file of files.find(cwd, PROJECT_SETTINGS).flatMap((path) => files.read(path) ?? []))
        for (const hook of await this.consent.allowed(file, await this.parse(file), signal))
          allowed.push({ hook, cwd });
    return allowed;
  }

  private async runOne(hook: Hook, cwd: string, input: object, signal: AbortSignal): Promise<HookResult> {
    const { event, command } = hook;
    const { warn } = this.files;
    const common = { session_id: this.chat.id, transcript_path: this.chat.transcriptPath, cwd, hook_event_name: event };
    const result = await runProcess(
      ...inShell(command, {
        cwd,
        shell: this.host.workspace.shell,
        input: `${JSON.stringify({ ...common, ...input })}\n`,
        env: { CLAUDE_PROJECT_DIR: cwd },
        timeoutMs: hook.timeoutSeconds * 1000,
        signal,
      }),
    ).catch((error) => ({ stdout: "", stderr: messageOf(error), exitCode: 1, cut: undefined }));
    const { stderr, exitCode } = result;
    const stdout = result.stdout.toString();
    signal.throwIfAborted();

    const brief = (text: string) => capOutput(text.trim(), MAX_MESSAGE_TOKENS, "...");
    const blocked = (message: string) => ({ block: brief(message) || t("{0} gave no reason.", command) });
    if (result.cut === "time")
      warn(t("The {0} hook {1} was stopped after {2} s.", event, command, hook.timeoutSeconds));
    else if (exitCode === BLOCKING_EXIT && event === "PreCompact") return blocked(stderr.trim() || stdout);
    else if (exitCode !== 0)
      warn(t("The {0} hook {1} failed with exit code {2}. {3}", event, command, exitCode, brief(stderr)).trim());
    else {
      const reply = replyOf(stdout);
      if (reply?.decision === "block" && event === "PreCompact") return blocked(reply.reason ?? "");
      if (reply?.systemMessage && event === "SessionStart") warn(brief(reply.systemMessage));
      const context = reply ? (reply.hookSpecificOutput?.additionalContext ?? "") : stdout;
      return { context: capOutput(context.trim(), MAX_CONTEXT_TOKENS, "The hook's output was cut here.") };
    }
    return {};
  }
}

/** Undefined for output that is plain text. */
function replyOf(stdout: string): z.infer<typeof Reply> | undefined {
  try {
    return Reply.parse(JSON.parse(stdout.trim()));
  } catch {
    return undefined;
  }
}
