import { t } from "@vscode/l10n";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod/mini";
import type { JsonConfig } from "./json-config";

/** For each event, the values that its matcher is tried against, if they are a fixed few. */
const EVENTS = {
  SessionStart: ["startup", "resume", "clear", "compact"],
  UserPromptSubmit: "no matcher",
  PreToolUse: "tools",
  PostToolUse: "tools",
  Stop: "no matcher",
  PreCompact: ["manual", "auto"],
  PostCompact: ["manual", "auto"],
} as const;
export type HookEvent = keyof typeof EVENTS;
const EVENT_NAMES = Object.keys(EVENTS) as HookEvent[];

const DEFAULT_TIMEOUT_SECONDS = 600;
/** The user waits for these before every message. */
const PROMPT_TIMEOUT_SECONDS = 30;
const MAX_TIMEOUT_SECONDS = 3600;

const Group = z.object({ matcher: z.nullish(z.string()), hooks: z.array(z.unknown()) });
const Handler = z.object({
  command: z.string().check(z.minLength(1)),
  /** With these, `command` is a program, and no shell reads either. */
  args: z.optional(z.array(z.string())),
  shell: z.optional(z.enum(["bash", "powershell"])),
  timeout: z.optional(z.coerce.number().check(z.positive())),
  /** A permission rule that a tool call must match. */
  if: z.optional(z.string()),
  async: z.optional(z.boolean()),
  onFailure: z.optional(z.enum(["continue", "block"])),
});

export interface Hook extends z.infer<typeof Handler> {
  event: HookEvent;
  matcher: RegExp;
  /** In seconds. */
  timeout: number;
  /** What the user approves. */
  shown: string;
  line: number;
}

export interface HookConfig {
  hooks: Hook[];
  /** Those that are well written, but of a kind that does not run here. */
  unsupported: { name: string; detail: string; line: number }[];
}

export function parseHooks(config: JsonConfig): HookConfig {
  const parsed: HookConfig = { hooks: [], unsupported: [] };
  for (const event of EVENT_NAMES)
    if (config.get([event], z.unknown())) config.complain([event], t('{0} belongs inside "hooks".', event));
  for (const name of Object.keys(config.get(["hooks"], z.record(z.string(), z.unknown())) ?? {})) {
    const path = ["hooks", name];
    const groups = config.get(path, z.array(z.unknown())) ?? [];
    const event = EVENT_NAMES.find((known) => known.toLowerCase() === name.toLowerCase());
    if (event) for (const index of groups.keys()) addGroup(parsed, config, [...path, index], event);
    else if (groups.length > 0) {
      const detail = t("{0} hooks do not run. Carryover runs {1}.", name, EVENT_NAMES.join(", "));
      parsed.unsupported.push({ name, detail, line: config.lineOf(path) });
    }
  }
  return parsed;
}

function addGroup(parsed: HookConfig, config: JsonConfig, path: JSONPath, event: HookEvent): void {
  const group = config.get(path, Group);
  if (!group) return;
  const subjects = EVENTS[event];
  const written = (subjects !== "no matcher" && group.matcher?.trim()) || "*";
  const matcher = matcherOf(written);
  const complain = (problem: string) => config.complain([...path, "matcher"], problem);
  if (!matcher) return void complain(t("The matcher {0} is not a valid regular expression.", written));
  if (typeof subjects !== "string" && !subjects.some((subject) => matcher.test(subject)))
    return void complain(t("{0} must be one of: {1}.", "matcher", subjects.join(", ")));

  for (const index of group.hooks.keys()) {
    const at = [...path, "hooks", index];
    const line = config.lineOf(at);
    const type = config.get([...at, "type"], z.string()) ?? "command";
    if (type !== "command") {
      const detail = t("Hooks of the type {0} do not run. Carryover runs those of the type command.", type);
      parsed.unsupported.push({ name: `${event} (${written})`, detail, line });
      continue;
    }
    const handler = config.get(at, Handler);
    if (!handler) continue;
    const usual = event === "UserPromptSubmit" ? PROMPT_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS;
    const timeout = Math.min(handler.timeout ?? usual, MAX_TIMEOUT_SECONDS);
    parsed.hooks.push({
      ...handler,
      event,
      matcher,
      timeout,
      line,
      shown: `${event} (${written}): ${commandOf(handler)}`,
    });
  }
}

/** Plain names match whole, so that `Edit` does not take in `NotebookEdit`. Anything else is a regular expression. */
function matcherOf(written: string): RegExp | undefined {
  if (written === "*") return /(?:)/;
  try {
    return new RegExp(/^[\w ,|-]+$/.test(written) ? `^(${written.replace(/ *[,|] */g, "|")})$` : written, "i");
  } catch {
    return undefined;
  }
}

export const commandOf = ({ command, args }: Pick<Hook, "command" | "args">): string =>
  args ? [command, ...args].map((word) => JSON.stringify(word)).join(" ") : command;
