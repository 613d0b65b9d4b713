import { existsSync } from "node:fs";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import type { Project } from "../project/project";
import { builtInCommands, parseCommand } from "./slash-commands";
import type { Prompt } from "./view";

/** What a prompt calls on: the text of its slash command, and the MCP resources that it mentions. */
export async function expandPrompt(project: Project, prompt: Prompt, signal: AbortSignal) {
  const typed = parseCommand(prompt.text);
  const skill = typed && (await project.command(typed.name, typed.argument, signal));
  // "/tmp is full" starts with a path.
  if (typed && !skill && !(typed.argument && existsSync(prompt.text.trim().slice(0, typed.name.length + 1))))
    throw new PlainError(await unknownCommand(project, typed.name));
  const attached = prompt.attachments ?? [];
  const labels = attached.flatMap((one) => ("label" in one ? one.label : []));
  const resources = await project.offers.mentionedIn(prompt.text, signal, labels);
  return { skill, prompt: resources.length > 0 ? { ...prompt, attachments: [...attached, ...resources] } : prompt };
}

async function unknownCommand(project: Project, name: string): Promise<string> {
  const names = [...(await project.skills()).map((skill) => skill.name), ...builtInCommands().keys()];
  const [closest] = (await import("fuzzysort")).go(name, names, { limit: 1, threshold: 0.3 });
  return [
    t("There is no command /{0}.", name),
    closest ? t("Did you mean /{0}?", closest.target) : t("/setup lists yours, and any that failed to load."),
    t("To send it as text, put a word before it."),
  ].join(" ");
}
