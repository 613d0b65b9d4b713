import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { Scope } from "../agent/scope";
import { exactTokens } from "../base/text";
import { parseWindowSize } from "../base/window-size";
import { windowSourceLabel } from "./labels";
import type { SlashCommand } from "./view";

/** These need the front end: they open a panel, or another chat. */
export const FRONT_END_COMMANDS = ["clear", "context", "rewind", "handoff", "model"] as const;

export const builtInCommands = (): SlashCommand[] => [
  { name: "compact", hint: t("[focus]"), description: t("Summarise the chat so far") },
  { name: "clear", description: t("Start a new chat; this one stays in the history") },
  { name: "context", description: t("Show what fills the context") },
  { name: "rewind", description: t("Go back to an earlier message") },
  { name: "handoff", hint: t("[focus]"), description: t("Draft a prompt for a clean chat") },
  { name: "autocompact", hint: "[auto|200k]", description: t("Show or set how full the context may get") },
  { name: "model", description: t("Select the model") },
  { name: "mcp", hint: t("[enable|disable name]"), description: t("List or switch MCP servers") },
];

/** A path such as /usr/bin is not a command. */
export function parseCommand(text: string): { name: string; argument: string } | undefined {
  const [, name, argument = ""] = /^\/([\w:-]+)(?:\s+([\s\S]*))?$/.exec(text.trim()) ?? [];
  return name ? { name: name.toLowerCase(), argument } : undefined;
}

export async function autocompactCommand({ scope, reducer }: Agent, argument: string): Promise<void> {
  const { host, meter, state, settings } = scope;
  if (argument) {
    parseWindowSize(argument);
    const { model, autocompactByModel } = settings();
    // The value that would otherwise hide the new one is the one to change.
    if (model in autocompactByModel)
      await host.saveSetting("autocompactByModel", { ...autocompactByModel, [model]: argument });
    else await host.saveSetting("autocompact", argument);
    reducer.forgetFailures();
  }
  await meter.describe(settings().model);
  state.notify("info", windowText(scope, argument));
}

function windowText({ meter }: Scope, saved: string): string {
  const { source } = meter.windowChoice();
  const { window, windowSource, start } = meter.limits();
  const overridden = saved && (source === "flag" || source === "environment");
  return [
    overridden && t("{0} was saved, but is not in force.", saved),
    windowSourceLabel(windowSource),
    t("It holds {0} tokens.", exactTokens(window)),
    start === undefined ? t("Automatic compaction is off.") : t("Reduction starts at {0}.", exactTokens(start)),
  ]
    .filter(Boolean)
    .join(" ");
}

export async function mcpCommand({ scope, briefing }: Agent, argument: string, signal: AbortSignal): Promise<void> {
  const { project, state } = scope;
  const { text, changed } = await project.mcpCommand(argument, signal);
  state.notify("info", text);
  if (changed && state.window.items.length > 0)
    briefing.tell("mcp", (await project.mcpCatalogue(signal)) || "No MCP server is enabled any more.");
}
