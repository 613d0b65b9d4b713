import { basename, dirname } from "node:path";
import { t } from "@vscode/l10n";
import { splitFrontMatter } from "./front-matter";
import { oncePerFile, type ProjectFiles } from "./project-files";
import { renderSkill } from "./skill-body";

const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".github/skills"];
const MAX_DESCRIPTION_CHARACTERS = 1536;
/** With very many skills, every description is shortened so that all are listed in about this much. */
const CATALOGUE_CHARACTERS = 16_000;

export interface Skill {
  name: string;
  description: string;
  hint?: string;
  forUser: boolean;
  forModel: boolean;
  /** The names of its positional arguments. */
  parameters: string[];
  folder: string;
  body: string;
}

export class Skills {
  private readonly lastArguments = new Map<string, string>();

  constructor(
    private readonly files: ProjectFiles,
    private readonly chatId: string,
  ) {}

  /** Of two with one name, the first found wins. */
  async all(): Promise<Skill[]> {
    const { files } = this;
    const byName = new Map<string, Skill>();
    const paths = files.workspace.roots
      .flatMap((root) => files.find(root, SKILL_FOLDERS))
      .flatMap((folder) => files.children(folder))
      .flatMap((folder) => files.find(folder, ["SKILL.md"]));
    for (const path of paths) {
      const file = files.read(path);
      const skill = file && (await this.parse(file));
      if (skill && !byName.has(skill.name.toLowerCase())) byName.set(skill.name.toLowerCase(), skill);
    }
    return [...byName.values()];
  }

  async named(name: string): Promise<Skill | undefined> {
    return (await this.all()).find((skill) => skill.name.toLowerCase() === name.toLowerCase());
  }

  /** Without `args`, as when a skill returns after a compaction, those of its last use are filled in. */
  render(skill: Skill, args = this.lastArguments.get(skill.name)): string {
    if (args !== undefined) this.lastArguments.set(skill.name, args);
    return renderSkill(skill, args, this.chatId, this.files.workspace);
  }

  async catalogue(): Promise<string> {
    const skills = (await this.all()).filter((skill) => skill.forModel);
    if (skills.length === 0) return "";
    const total = skills.reduce((sum, { description }) => sum + description.length, 0);
    const each = total > CATALOGUE_CHARACTERS ? CATALOGUE_CHARACTERS / skills.length : total;
    const lines = skills.map(({ name, description }) => `- ${name}: ${shorten(description, each)}`);
    return ["Skills. When one fits the task, first load it with the skill tool:", ...lines].join("\n");
  }

  private readonly parse = oncePerFile(async (file): Promise<Skill | undefined> => {
    const complain = this.files.complain(file);
    const { fields, body, lineOf } = await splitFrontMatter(file.text, complain);
    if (!fields) return undefined;
    const text = (field: string) => oneLine(fields.get(field));
    const flag = (field: string, unset: boolean, unclear: boolean) => {
      if (!fields.has(field)) return unset;
      if (/^(true|yes|on|1)$/i.test(text(field))) return true;
      if (/^(false|no|off|0)$/i.test(text(field))) return false;
      complain(lineOf(field), t("{0} must be true or false.", field));
      return unclear;
    };
    const folder = dirname(file.path);
    const firstLine = /\S.*/.exec(body)?.[0].replace(/^#+\s*/, "") ?? "";
    return {
      // A slash command ends at the first space.
      name: /^\S+$/.test(text("name")) ? text("name") : basename(folder).replace(/\s+/g, "-"),
      description: shorten(
        `${text("description") || firstLine} ${text("when_to_use")}`.trim(),
        MAX_DESCRIPTION_CHARACTERS,
      ),
      hint: text("argument-hint") || undefined,
      forUser: flag("user-invocable", true, true),
      forModel: !flag("disable-model-invocation", false, true),
      parameters: text("arguments").match(/\w+/g) ?? [],
      folder,
      body: body.trim(),
    };
  });
}

/** YAML reads a hint such as `[file]` as a list. */
function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  return typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "";
}

const shorten = (text: string, characters: number): string =>
  text.length > characters ? `${text.slice(0, characters).toWellFormed()}…` : text;
