import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import type { TurnEnd } from "../agent/report-failure";
import { exactTokens } from "../base/text";
import { parseWindowSize } from "../base/window-size";
import type { Meter } from "../context/meter";
import { windowSourceLabel } from "./labels";
import type { Memory } from "./memory";
import type { SlashCommand } from "./view";

interface Target {
  agent: Agent;
  memory: Memory;
  closing: AbortSignal;
}

interface Command {
  describe(): Omit<SlashCommand, "name">;
  /** Missing for one that opens a panel or another chat, which each front end does in its own way. */
  run?(target: Target, argument: string): Promise<TurnEnd | undefined>;
  terminalOnly?: true;
}

const command = (describe: Command["describe"]) => ({ describe });
const onTerminal = (describe: Command["describe"]) => ({ describe, terminalOnly: true as const });

/** Every built-in slash command of both front ends. */
const COMMANDS = {
  compact: {
    describe: () => ({ hint: t("[focus]"), description: t("Summarise the chat so far") }),
    run: ({ memory }, focus) => memory.compact({ focus }),
  },
  clear: command(() => ({ description: t("Start a new chat; this one stays in the history") })),
  context: command(() => ({ description: t("Show what fills the context") })),
  memory: command(() => ({ description: t("Show and correct what the agent remembers") })),
  rewind: command(() => ({ description: t("Go back to an earlier message") })),
  handoff: command(() => ({ hint: t("[focus]"), description: t("Draft a prompt for a clean chat") })),
  autocompact: {
    describe: () => ({ hint: "[auto|200k]", description: t("Show or set how full the context may get") }),
    run: autocompactCommand,
  },
  model: command(() => ({ description: t("Select the model") })),
  setup: command(() => ({ hint: "[approve]", description: t("Show the rules, commands and servers in use") })),
  mcp: {
    describe: () => ({ hint: t("[enable|disable|login|logout name]"), description: t("List or switch MCP servers") }),
    run: mcpCommand,
  },
  mode: onTerminal(() => ({ hint: "[plan|ask|edits|auto]", description: t("Show or change the permission mode") })),
  continue: onTerminal(() => ({ description: t("Go on after a pause or a failure") })),
  help: onTerminal(() => ({ description: t("List the commands") })),
  exit: onTerminal(() => ({ description: t("Leave; the chat is kept") })),
} satisfies Record<string, Command>;

type NamesOf<Shape> = {
  [Name in keyof typeof COMMANDS]: (typeof COMMANDS)[Name] extends Shape ? Name : never;
}[keyof typeof COMMANDS];

/** What the command line has to carry out itself, and of those, what the editor has to. */
export type TerminalCommand = Exclude<keyof typeof COMMANDS, NamesOf<{ run: unknown }>>;
export type EditorCommand = Exclude<TerminalCommand, NamesOf<{ terminalOnly: true }>>;

export const builtInCommands = (terminal = false): Map<string, Command> =>
  new Map(Object.entries<Command>(COMMANDS).filter(([, { terminalOnly }]) => terminal || !terminalOnly));

/** A path such as /usr/bin is not a command. */
export function parseCommand(text: string): { name: string; argument: string } | undefined {
  const [, name, argument = ""] = /^\/([\p{L}\p{N}_][^\s/\\]*)(?:\s+([\s\S]*))?$/u.exec(text.trim()) ?? [];
  return name ? { name: name.toLowerCase(), argument } : undefined;
}

async function autocompactCommand({ agent }: Target, argument: string): Promise<undefined> {
  const { meter, state } = agent;
  const { host } = agent.services;
  if (argument) {
    parseWindowSize(argument);
    const { model, autocompactByModel } = meter.settings();
    // The value that would otherwise hide the new one is the one to change.
    if (model in autocompactByModel)
      await host.saveSetting("autocompactByModel", { ...autocompactByModel, [model]: argument });
    else await host.saveSetting("autocompact", argument);
    agent.compaction.forgetFailures();
  }
  await meter.describe();
  state.notify("info", windowText(meter, argument));
}

function windowText(meter: Meter, saved: string): string {
  const { source } = meter.windowChoice();
  const { window, windowSource, start } = meter.limits();
  const overridden = saved && (source === "flag" || source === "environment");
  return [
    overridden && t("{0} was saved, but is not in force.", saved),
    windowSourceLabel(windowSource),
    t("It holds {0} tokens.", exactTokens(window)),
    start === undefined ? t("Automatic compaction is off.") : t("Compaction starts at {0}.", exactTokens(start)),
  ]
    .filter(Boolean)
    .join(" ");
}

async function mcpCommand({ agent, closing }: Target, argument: string): Promise<undefined> {
  agent.state.notify("info", await agent.services.project.mcpCommand(argument, closing));
}
