import { parseArgs } from "node:util";
import { t } from "@vscode/l10n";
import { messageOf, PERMISSION_MODES, PlainError, parseWindowSize, type Settings } from "../core";

export const HELP = `Usage: carryover [-p TEXT] [options]

A coding agent for tasks that outlast a context window. It works in the current folder.

  -p, --prompt TEXT       Run one prompt and exit. Piped input is attached to it.
      --json              Print one JSON event a line. Without -p, read prompts as
                          lines of {"type":"prompt","text":"..."} until input ends.
      --ask               With --json: be asked for approvals and answers, instead
                          of having them refused.
  -c, --continue          Go on with this folder's latest chat.
  -r, --resume ID         Go on with that chat.
      --model ID          May start with openai:, bedrock:, vertex: or foundry:.
      --autocompact SIZE  How full the context may get: auto, or 100k to 1M.
      --context-limit TOKENS
                          What the server takes, if it does not say so itself.
      --permission-mode MODE
                          plan (read only), ask (default), edits or auto.
      --allow COMMAND     Run this command without asking. May be repeated.
      --list              List this folder's chats.
      --export ID         Print a chat as Markdown.
      --import FILE       Copy a Claude Code chat, as this folder's latest.
      --delete ID         Delete a chat.
  -h, --help
  -v, --version

Environment: ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, ANTHROPIC_BASE_URL, OPENAI_API_KEY,
  OPENAI_BASE_URL, HTTPS_PROXY, CARRYOVER_HOME, CARRYOVER_AUTOCOMPACT.
Exit codes: 0 done, 1 failed, 2 bad usage or settings, 3 paused, 130 interrupted.
`;

const FLAGS = {
  prompt: { type: "string", short: "p" },
  json: { type: "boolean" },
  ask: { type: "boolean" },
  continue: { type: "boolean", short: "c" },
  resume: { type: "string", short: "r" },
  model: { type: "string" },
  autocompact: { type: "string" },
  "context-limit": { type: "string" },
  "permission-mode": { type: "string" },
  allow: { type: "string", multiple: true },
  list: { type: "boolean" },
  export: { type: "string" },
  import: { type: "string" },
  delete: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

/** The flags, the environment or settings.json are wrong, so nothing was started. */
export class UsageError extends PlainError {}

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions(args: string[]) {
  const flags = named(undefined, () => parseArgs({ args: joinPrompt(args), options: FLAGS }).values);
  const exclusive = (["continue", "resume", "list", "export", "import", "delete"] as const).filter(
    (name) => name in flags,
  );
  if (exclusive.length > 1) throw new UsageError(t("Use only one of --{0}.", exclusive.join(", --")));
  if (flags.ask && !flags.json) throw new UsageError(t("--ask needs --json."));
  const empty = Object.entries(flags).find(([name, value]) => name !== "prompt" && !String(value).trim());
  if (empty) throw new UsageError(t("--{0} needs a value.", empty[0]));

  const overrides: Partial<Settings> = {};
  if (flags.model) overrides.model = flags.model;
  if (flags["permission-mode"]) overrides.permissionMode = parseMode(flags["permission-mode"]);
  if (flags["context-limit"]) overrides.contextLimit = parseLimit(flags["context-limit"]);
  const autocompact = { environment: process.env.CARRYOVER_AUTOCOMPACT || undefined, flag: flags.autocompact };
  if (!flags.help && !flags.version) {
    named("CARRYOVER_AUTOCOMPACT", () => parseWindowSize(autocompact.environment ?? "auto"));
    named("--autocompact", () => parseWindowSize(autocompact.flag ?? "auto"));
  }
  return { ...flags, overrides, autocompact };
}

/** A prompt may start with a dash, as a list does, which parseArgs would take for a flag. */
function joinPrompt(args: string[]): string[] {
  const at = args.findIndex((arg) => arg === "-p" || arg === "--prompt");
  const text = at < 0 ? undefined : args[at + 1];
  return text && /\s/.test(text) ? args.toSpliced(at, 2, `--prompt=${text}`) : args;
}

function named<Result>(source: string | undefined, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    throw new UsageError(source ? `${source}: ${messageOf(error)}` : t("{0}\nSee carryover --help.", messageOf(error)));
  }
}

export function parseMode(text: string): Settings["permissionMode"] {
  const mode = PERMISSION_MODES.find((each) => each === text.toLowerCase());
  if (!mode) throw new UsageError(t('"{0}" is not a permission mode. Use {1}.', text, PERMISSION_MODES.join(", ")));
  return mode;
}

function parseLimit(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new UsageError(t('--context-limit takes a number of tokens, not "{0}".', text));
  return Number(text);
}
