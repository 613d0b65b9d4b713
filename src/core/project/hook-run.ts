import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { messageOf } from "../base/errors";
import { capOutput } from "../tools/cap-output";
import { type RunOptions, runProcess } from "../workspace/runner";
import { inShell } from "../workspace/shell";
import { hookShell } from "../workspace/shell-kind";
import { commandOf, type Hook, type HookEvent } from "./hook-config";

const BLOCKING_EXIT = 2;
const MAX_CONTEXT_TOKENS = 4000;
const MAX_MESSAGE_TOKENS = 300;
const CANNOT_BLOCK: HookEvent[] = ["SessionStart", "PostCompact"];
/** For the other events, only JSON reaches the model. */
const PLAIN_OUTPUT_COUNTS: HookEvent[] = ["SessionStart", "UserPromptSubmit"];

const text = z.nullish(z.string());
const Reply = z.object({
  continue: z.nullish(z.boolean()),
  stopReason: text,
  systemMessage: text,
  decision: z.nullish(z.enum(["approve", "block"])),
  reason: text,
  hookSpecificOutput: z.nullish(
    z.object({
      additionalContext: text,
      permissionDecision: z.nullish(z.enum(["allow", "deny", "ask", "defer"])),
      permissionDecisionReason: text,
      updatedInput: z.nullish(z.record(z.string(), z.unknown())),
    }),
  ),
});

export interface HookResult {
  /** Why the hook blocks what was about to happen. */
  block?: string;
  /** Why it ends the turn, for the user. */
  stop?: string;
  /** What it has for the model. */
  context?: string;
  verdict?: { decision: "allow" | "ask"; reason?: string };
  updatedInput?: Record<string, unknown>;
}

interface HookOptions extends RunOptions {
  /** That of the agent's commands. */
  shell: string;
  signal: AbortSignal;
  warn(text: string): void;
}

/** Runs one hook and reads its answer. One that fails gives a warning, and blocks only if it is set to. */
export async function runHook(hook: Hook, options: HookOptions): Promise<HookResult> {
  const { event } = hook;
  const { warn, signal } = options;
  const command = commandOf(hook);
  const result = await launch(hook, options).catch((error) => ({
    stdout: "",
    stderr: messageOf(error),
    exitCode: 1,
    cut: undefined,
  }));
  signal.throwIfAborted();
  const { stderr, exitCode } = result;
  const stdout = result.stdout.toString().trim();
  const canBlock = !CANNOT_BLOCK.includes(event);
  const brief = (message: string) => capOutput(message.trim(), MAX_MESSAGE_TOKENS, "...");
  const forModel = (output: string) => capOutput(output.trim(), MAX_CONTEXT_TOKENS, "The hook's output was cut here.");
  const because = (reason?: string | null) => forModel(reason ?? "") || t("{0} gave no reason.", command);
  const failed = (problem: string): HookResult => {
    warn(problem);
    return hook.onFailure === "block" && canBlock ? { block: problem } : {};
  };

  if (result.cut === "time")
    return failed(t("The {0} hook {1} was stopped after {2} s.", event, command, hook.timeout));
  const json = objectIn(stdout);
  const { data: reply, error } = json ? Reply.safeParse(json) : { data: undefined, error: undefined };
  const own = reply?.hookSpecificOutput;
  const reason = own?.permissionDecisionReason ?? reply?.reason;
  if (reply?.systemMessage) warn(brief(reply.systemMessage));
  const stop = reply?.continue === false ? brief(because(reply.stopReason)) : undefined;
  if (exitCode === BLOCKING_EXIT && canBlock)
    return { stop, block: because(stderr.trim() || (reply ? reason : stdout)) };
  if (error)
    return failed(
      t("The {0} hook {1} answered with a bad value for {2}.", event, command, error.issues[0]?.path.join(".") ?? ""),
    );
  if (!reply && exitCode !== 0)
    return failed(t("The {0} hook {1} failed with exit code {2}. {3}", event, command, exitCode, brief(stderr)).trim());
  if (!reply) return PLAIN_OUTPUT_COUNTS.includes(event) ? { context: forModel(stdout) } : {};

  const decision =
    own?.permissionDecision ?? (reply.decision && ({ approve: "allow", block: "deny" } as const)[reply.decision]);
  return {
    stop,
    context: forModel(own?.additionalContext ?? ""),
    block: decision === "deny" && canBlock ? because(reason) : undefined,
    verdict: decision === "allow" || decision === "ask" ? { decision, reason: brief(reason ?? "") } : undefined,
    updatedInput: own?.updatedInput ?? undefined,
  };
}

async function launch(hook: Hook, { cwd, env, input, signal, shell }: HookOptions) {
  // Git Bash takes a backslash for an escape, and Windows takes either slash.
  const folder = process.platform === "win32" ? cwd.replaceAll("\\", "/") : cwd;
  const options = { cwd, input, signal, env: { ...env, CLAUDE_PROJECT_DIR: folder }, timeoutMs: hook.timeout * 1000 };
  if (!hook.args) return runProcess(...inShell(hook.command, { ...options, shell: hookShell(shell, hook.shell) }));
  const filled = (word: string) => word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => folder);
  return runProcess(filled(hook.command), hook.args.map(filled), options);
}

/** Undefined for output that is plain text. */
function objectIn(stdout: string): object | undefined {
  try {
    return stdout.startsWith("{") ? JSON.parse(stdout) : undefined;
  } catch {
    return undefined;
  }
}
