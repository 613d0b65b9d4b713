import { basename, dirname, relative } from "node:path";
import { t } from "@vscode/l10n";
import { estimateTokens } from "../base/tokens";
import { catalogueLines, firstOfEachName, shorten } from "./catalogue";
import { splitFrontMatter } from "./front-matter";
import { oncePerFile, type ProjectFile, type ProjectFiles, slashed } from "./project-files";
import type { Rules } from "./rules";
import { noEffect, replacedBy, type SetupItem, sourceOf } from "./setup-report";
import { renderSkill } from "./skill-body";

const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".github/skills", ".cursor/skills", ".clinerules/skills"];
const COMMAND_FOLDERS = [
  { path: ".claude/commands", kind: "command", holds: /\.md$/i },
  { path: ".github/prompts", kind: "prompt", holds: /\.prompt\.md$/i },
  { path: ".cursor/commands", kind: "command", holds: /\.md$/i },
  { path: ".clinerules/workflows", kind: "command", holds: /\.md$/i },
] as const;
/** A file cannot grant itself tools, or pick what the user pays for. */
const FIELDS_WITHOUT_EFFECT = [
  "allowed-tools",
  "tools",
  "hooks",
  "model",
  "effort",
  "context",
  "agent",
  "mode",
  "paths",
];
const MAX_SHOWN_CHARACTERS = 300;

/** Text that is loaded by name. Commands, Copilot's prompts and rules on request are skills in a single file. */
export interface Skill {
  kind: "skill" | "command" | "prompt" | "rule";
  name: string;
  description: string;
  hint?: string;
  forUser: boolean;
  forModel: boolean;
  /** The names of its positional arguments. */
  parameters: string[];
  file: ProjectFile;
  body: string;
  fieldsWithoutEffect: string[];
}

export class Skills {
  private readonly lastArguments = new Map<string, string>();
  private readonly parse = oncePerFile((file) => splitFrontMatter(file.text, this.files.complain(file)));

  constructor(
    private readonly files: ProjectFiles,
    private readonly rules: Rules,
    private readonly chatId: string,
  ) {}

  async all(): Promise<Skill[]> {
    return firstOfEachName(await this.found()).kept;
  }

  /** A command in a subfolder, `git:commit`, also answers to `commit` if no other does. */
  async named(name: string): Promise<Skill | undefined> {
    const skills = await this.all();
    const wanted = name.toLowerCase();
    const inFolders = skills.filter((skill) => skill.name.toLowerCase().endsWith(`:${wanted}`));
    return skills.find((skill) => skill.name.toLowerCase() === wanted) ?? (inFolders[1] ? undefined : inFolders[0]);
  }

  /** Without `args`, as when a skill returns after a compaction, those of its last use are filled in. */
  render(skill: Skill, args = this.lastArguments.get(skill.name)): string {
    if (args !== undefined) this.lastArguments.set(skill.name, args);
    return renderSkill(skill, args, this.chatId, this.files);
  }

  async catalogue(): Promise<string> {
    const lines = [...linesOf(await this.all()).values()];
    return lines[0] ? ["Skills. When one fits the task, first load it with the skill tool:", ...lines].join("\n") : "";
  }

  /** `builtIn` are the slash commands that no file can replace. */
  async report(builtIn: string[]): Promise<SetupItem[]> {
    const skills = await this.found();
    const { kept, replaced } = firstOfEachName(skills);
    const lines = linesOf(kept);
    return skills.map((skill): SetupItem => {
      const kind = skill.kind === "prompt" ? "command" : skill.kind;
      const item = { kind, name: `${skill.forUser ? "/" : ""}${skill.name}`, source: sourceOf(skill.file) };
      const winner = replaced.get(skill);
      if (winner) return { ...item, ...replacedBy(winner.file) };
      const tokens = estimateTokens(lines.get(skill) ?? "");
      if (skill.forUser && builtIn.includes(skill.name.toLowerCase()))
        return { ...item, tokens, state: "unsupported", detail: t("A built-in command has this name. Rename it.") };
      const detail = skill.kind === "rule" ? t("Loads on request") : undefined;
      return { ...item, tokens, state: "ready", detail, caveat: noEffect(skill.fieldsWithoutEffect) };
    });
  }

  /** Strongest first, as in Claude Code: skills before commands, and personal ones before the project's. */
  private async found(): Promise<Skill[]> {
    const { files } = this;
    const folders = files.topFolders("nearest first");
    const found = new Map<ProjectFile, { kind: Skill["kind"]; name: string }>();
    const add = (file: ProjectFile | undefined, kind: Skill["kind"], name: string) =>
      file && !found.has(file) && found.set(file, { kind, name });
    const addSkills = (holders: string[], personal: boolean) => {
      for (const folder of holders.flatMap((holder) => files.children(holder)))
        for (const path of files.find(folder, ["SKILL.md"]))
          add(files.read(path, { personal }), "skill", basename(folder));
    };
    const addCommands = (at: string, { path, kind, holds }: CommandFolder, personal: boolean) => {
      for (const one of files.collect(at, path, holds, personal)) {
        const name = slashed(relative(at, one)).split("/").slice(path.split("/").length).join(":");
        add(files.read(one, { personal }), kind, name.replace(holds, ""));
      }
    };
    addSkills(files.findPersonal(["skills"]), true);
    for (const folder of folders) addSkills(files.find(folder, SKILL_FOLDERS), false);
    if (files.personal) addCommands(files.personal.claude, { ...COMMAND_FOLDERS[0], path: "commands" }, true);
    for (const folder of folders) for (const source of COMMAND_FOLDERS) addCommands(folder, source, false);
    for (const file of await this.rules.onRequest()) {
      const name = basename(file.path).replace(/(\.instructions)?\.mdc?$/i, "");
      add(file, "rule", name === "RULE" ? basename(dirname(file.path)) : name);
    }
    const skills: Skill[] = [];
    for (const [file, { kind, name }] of found) skills.push(...(await this.skillOf(file, kind, name)));
    return skills;
  }

  private async skillOf(file: ProjectFile, kind: Skill["kind"], fileName: string): Promise<Skill[]> {
    const { fields, body, text, flag } = await this.parse(file);
    if (!fields) return [];
    if (!body.trim() && !text("description")) {
      this.files.complain(file)(1, t("The file is empty."));
      return [];
    }
    const firstLine = shorten(/\S.*/.exec(body)?.[0].replace(/^#+\s*/, "") ?? "", MAX_SHOWN_CHARACTERS);
    // A slash command ends at the first space.
    const named = (kind === "skill" || kind === "prompt") && /^[^\s/\\]+$/.test(text("name"));
    // Without a description, the model could not tell when a command or rule is meant.
    const listed = kind === "skill" || (kind !== "prompt" && text("description") !== "");
    return [
      {
        kind,
        name: named ? text("name") : fileName.replace(/\s+/g, "-"),
        description: `${text("description") || firstLine} ${text("when_to_use")}`.trim(),
        hint: text("argument-hint") || undefined,
        forUser: flag("user-invocable") ?? true,
        forModel: listed && !flag("disable-model-invocation"),
        parameters: text("arguments").match(/\w+/g) ?? [],
        file,
        body: body.trim(),
        // Copilot's prompts say `agent: agent` for what is the only mode here.
        fieldsWithoutEffect: FIELDS_WITHOUT_EFFECT.filter((field) => fields.has(field) && text(field) !== "agent"),
      },
    ];
  }
}

type CommandFolder = { path: string; kind: Skill["kind"]; holds: RegExp };

const linesOf = (skills: Skill[]) => catalogueLines(skills.filter((skill) => skill.forModel));
