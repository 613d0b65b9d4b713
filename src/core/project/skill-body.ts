import type { Workspace } from "../workspace/workspace";
import type { Skill } from "./skills";

const PLACEHOLDER = /(?<!\\)\$(?:ARGUMENTS\[(\d+)\]|(\d+)|(\w+)|\{(\w+)\})/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;
const INLINE_COMMAND = /(?:^|\s)!`[^`\n]+`|^```!/m;

/** A skill as the model gets it. Placeholders are filled in one pass, so arguments stay text. */
export function renderSkill(skill: Skill, args: string | undefined, chatId: string, workspace: Workspace): string {
  const words = [...(args?.matchAll(WORD) ?? [])].map(([word, double, single]) => double ?? single ?? word);
  const variables = new Map([
    ["CLAUDE_SKILL_DIR", skill.folder],
    ["CLAUDE_PROJECT_DIR", workspace.root],
    ["CLAUDE_SESSION_ID", chatId],
  ]);
  let placed = false;
  const body = skill.body.replace(PLACEHOLDER, (written, index?: string, short?: string, name = "", variable = "") => {
    if (variable) return variables.get(variable) ?? written;
    const position = Number(index ?? short ?? skill.parameters.indexOf(name));
    const value = name === "ARGUMENTS" ? args : words[position];
    placed ||= value !== undefined;
    return value ?? written;
  });
  return [
    `Skill ${skill.name}. Its files are in ${workspace.label(skill.folder)}/.`,
    body,
    args && !placed && `ARGUMENTS: ${args}`,
    INLINE_COMMAND.test(skill.body) && "The commands marked with ! were not run. Run those whose output you need.",
  ]
    .filter(Boolean)
    .join("\n\n");
}
