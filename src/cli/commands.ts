import { t } from "@vscode/l10n";
import type { Chat, Host, TerminalCommand } from "../core";
import {
  archiveNotes,
  archiveOf,
  CATEGORIES,
  categoryLabel,
  formatSpending,
  limitSourceTag,
  memoryCommand,
  messageOf,
  NotesFile,
  sandboxLabel,
  setupText,
  type TurnEnd,
  taskNotes,
  windowSourceLabel,
} from "../core";
import { count, dateAndTime, dollars, table } from "./format";
import { parseMode } from "./options";
import type { Output } from "./output";
import { type Confirm, rewindCommand } from "./rewind";

interface Target {
  chat: Chat;
  host: Host;
  output: Output;
  confirm?: Confirm;
  startOver(handoff?: string): Promise<void>;
}

/** The slash commands that each front end carries out in its own way. Each gives the text to show. */
const COMMANDS = {
  async clear(target, argument) {
    const { id, title } = target.chat.status();
    const notes = await offerArchive(target.host, argument === "archive").catch(messageOf);
    await target.startOver();
    return [t("Started a new chat."), title && t("To go back: carryover --resume {0}", id), notes]
      .filter(Boolean)
      .join("\n");
  },

  async context({ chat }) {
    await chat.refresh();
    const status = chat.status();
    const { usage, model, cacheHitRate } = status;
    const { largest, advice } = chat.memory.report();
    const used = CATEGORIES.filter((name) => usage.categories[name] > 0);
    return [
      t("{0}: {1} of {2} tokens", model, `${usage.estimated ? "~" : ""}${count(usage.tokens)}`, count(usage.window)),
      table(used.map((name) => [`  ${categoryLabel(name)}`, count(usage.categories[name]).padStart(9)])),
      windowSourceLabel(usage.windowSource),
      `${t("Model's limit")}: ${count(usage.limit)} (${limitSourceTag(usage.limitSource)})`,
      usage.start ? t("Compaction starts at {0}.", count(usage.start)) : t("Automatic compaction is off."),
      t(
        "Cost so far: {0}, with {1}% of input read from cache.",
        formatSpending(status) || dollars(0),
        Math.round(cacheHitRate * 100),
      ),
      largest.length > 0 && t("Largest items:"),
      table(largest.slice(0, 5).map(({ label, tokens }) => [count(tokens).padStart(9), label])),
      ...advice.map(({ text }) => text),
    ]
      .filter(Boolean)
      .join("\n");
  },

  async setup({ chat }, argument) {
    await chat.setup.command(argument);
    return setupText(await chat.setup.report({ wait: true }));
  },

  async model({ chat, host }, model) {
    if (model) await chat.choose({ model });
    const others = model ? [] : await host.models.list().catch(() => []);
    return [t("Model: {0}", chat.status().model), ...others.map(({ id }) => `  /model ${id}`)].join("\n");
  },

  async mode({ chat }, mode) {
    if (mode) await chat.choose({ mode: parseMode(mode) });
    return `${t("Permission mode: {0}", chat.status().mode)}\n${sandboxLabel(await chat.checkSandbox())}`;
  },

  async handoff(target, focus) {
    const draft = await target.chat.memory.handoff(focus || undefined);
    await target.startOver(draft);
    return `${draft}\n\n${t("Started a new chat. The text above goes ahead of your next message; /clear drops it.")}`;
  },

  rewind: ({ chat, confirm }, argument) => rewindCommand(chat, argument, confirm),

  memory: ({ chat }, argument) => memoryCommand(chat.memory, argument),

  async help({ chat }) {
    return table(
      (await chat.slashCommands()).map(({ name, hint = "", description }) => [`/${name} ${hint}`, description]),
    );
  },
} satisfies Record<string, (target: Target, argument: string) => Promise<string>>;

async function offerArchive(host: Host, accepted: boolean): Promise<string> {
  const file = new NotesFile(host.workspace, host.settings().notesPath);
  const outline = await file.outline((await file.read()) ?? "");
  if (taskNotes(outline).length === 0) return "";
  if (!accepted) return t("{0} still has notes. /clear archive moves them to {1}.", file.label, archiveOf(file).label);
  await archiveNotes(file, outline, t("Archived {0}", dateAndTime(Date.now())));
  return t("Notes moved to {0}", archiveOf(file).label);
}

export async function runCommand(target: Target, name: TerminalCommand, argument: string): Promise<TurnEnd> {
  if (name === "continue") return target.chat.resume();
  // The interactive mode leaves before it gets here, and the others end with their input.
  if (name !== "exit") target.output.info(await COMMANDS[name](target, argument.trim()));
  return { kind: "done" };
}
