import { basename, dirname } from "node:path";
import type { ProjectFiles } from "./project-files";
import type { Skill } from "./skills";

/** `$1` is an argument, but `$1.50`, `$1,000`, `$10` and `$1k` are amounts. */
const PLACEHOLDER = /(\\{0,2})\$(?:ARGUMENTS\[(\d+)\]|(\d)(?![.,]\d|\w)|(\w+)|\{(\w+)\})/g;
/** Copilot's `${name}`, `${input:name}` and `${input:name:hint}`. */
const PROMPT_VARIABLE = /\$\{(input:)?([\w-]+)(?::[^{}]*)?\}/g;
const EDITOR_VARIABLE = /^(selection|selectedText|file(Basename(NoExtension)?|Dirname)?)$/;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const INLINE_COMMAND = /(?:^|\s)!`[^`\n]+`|^```!/m;
const FILE_MENTION = /(?<![^\s(])@[\w./~-]+\.\w/;

/** Splits at spaces outside quotation marks. */
export const wordsOf = (args = ""): string[] =>
  (args.match(WORD) ?? []).map((word) => word.replace(/^([\w-]+=)?(["'])(.*)\2$/s, "$1$3"));

/** A skill as the model gets it. Placeholders are filled in one pass, so arguments stay text. */
export function renderSkill(skill: Skill, args: string | undefined, chatId: string, files: ProjectFiles): string {
  const { root } = files.workspace;
  const folder = dirname(skill.file.path);
  const variables = new Map([
    ["CLAUDE_SKILL_DIR", folder],
    ["CLAUDE_PROJECT_DIR", root],
    ["CLAUDE_SESSION_ID", chatId],
    ["workspaceFolder", root],
    ["workspaceFolderBasename", basename(root)],
  ]);
  const fill = { skill: fillArguments, command: fillArguments, prompt: fillInputs, rule: leaveAsWritten }[skill.kind];
  const { body, allPlaced, open } = fill(skill, args, variables);
  return [
    skill.kind === "skill"
      ? `Skill ${skill.name}. Its files are in ${files.label(folder)}/.`
      : `${skill.kind === "rule" ? "Rule" : "Command"} ${skill.name}, from ${skill.file.label}.`,
    body,
    args && !allPlaced && `ARGUMENTS: ${args}`,
    open && "Some variables were not filled in. Take them from the user's message, or ask.",
    INLINE_COMMAND.test(skill.body) && "The commands marked with ! were not run. Run those whose output you need.",
    FILE_MENTION.test(skill.body) && "Files named with @ are not attached. Read them first.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

type Fill = (
  skill: Skill,
  args: string | undefined,
  variables: Map<string, string>,
) => { body: string; allPlaced: boolean; open?: boolean };

const leaveAsWritten: Fill = ({ body }) => ({ body, allPlaced: false });

const fillArguments: Fill = (skill, args, variables) => {
  const words = wordsOf(args);
  const unplaced = new Set(words.keys());
  const body = skill.body.replace(
    PLACEHOLDER,
    (written, backslashes: string, index?: string, short?: string, name = "", variable = "") => {
      if (variable) return variables.has(variable) ? backslashes + variables.get(variable) : written;
      const position = Number(index ?? short ?? skill.parameters.indexOf(name));
      if (backslashes === "\\") return position >= 0 || /^(ARGUMENTS$|\d)/.test(name) ? written.slice(1) : written;
      const value = name === "ARGUMENTS" ? args : words[position];
      if (name === "ARGUMENTS") unplaced.clear();
      unplaced.delete(position);
      return value === undefined ? written : backslashes + value;
    },
  );
  return { body, allPlaced: unplaced.size === 0 };
};

/** Copilot's inputs are given as `name=value`. */
const fillInputs: Fill = (skill, args, variables) => {
  const unplaced = new Set(wordsOf(args));
  const words = [...unplaced];
  let open = false;
  const body = skill.body.replace(PROMPT_VARIABLE, (written, input: string | undefined, name: string) => {
    const word = input && words.find((one) => one.startsWith(`${name}=`));
    if (word) unplaced.delete(word);
    const value = input ? word?.slice(name.length + 1) : variables.get(name);
    open ||= value === undefined && (Boolean(input) || EDITOR_VARIABLE.test(name));
    return value ?? written;
  });
  return { body, allPlaced: unplaced.size === 0, open };
};
