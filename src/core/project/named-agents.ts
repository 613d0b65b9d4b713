import { basename } from "node:path";
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { estimateTokens } from "../base/tokens";
import { type CallContext, defineTool, type Tool, type ToolOutput } from "../tools/tool";
import { isKnownTool, narrowTools, type ToolLimits } from "./agent-tools";
import { catalogueLines, firstOfEachName } from "./catalogue";
import { splitFrontMatter } from "./front-matter";
import { oncePerFile, type ProjectFile, type ProjectFiles } from "./project-files";
import { noEffect, replacedBy, type SetupItem, sourceOf } from "./setup-report";
import type { Skills } from "./skills";

const MARKDOWN = /\.md$/i;
const FIELDS_WITHOUT_EFFECT = [
  "model",
  "effort",
  "hooks",
  "mcpServers",
  "maxTurns",
  "memory",
  "isolation",
  "background",
];
/** An entry may have commas of its own: `Agent(a, b)`. */
const LIST_ENTRY = /(?:\([^()]*\)|[^\s,[\]])+/g;

/** A subagent as it is started. */
export interface NamedAgent {
  instructions: string;
  /** Takes the tools that any subagent has, and never adds one. */
  narrow(tools: Tool[]): Tool[];
}

interface Definition extends ToolLimits {
  name: string;
  description: string;
  file: ProjectFile;
  body: string;
  skills: string[];
  withoutEffect: string[];
}

/** The subagents of `.claude/agents`. */
export class NamedAgents {
  constructor(
    private readonly files: ProjectFiles,
    private readonly skills: Skills,
  ) {}

  /** One line for each. */
  async catalogue(): Promise<string> {
    return [...catalogueLines(firstOfEachName(await this.found()).kept).values()].join("\n");
  }

  /** `plain` itself where there are none. Otherwise it also lists them, and takes a name. */
  async toolFor(
    plain: Tool,
    run: (task: string, role: NamedAgent | undefined, context: CallContext) => Promise<ToolOutput>,
  ): Promise<Tool> {
    const catalogue = await this.catalogue();
    if (!catalogue) return plain;
    return defineTool({
      ...plain,
      description: `${plain.description} Give name if one of these fits the task:\n${catalogue}`,
      input: z.object({ task: z.string().check(z.minLength(1)), name: z.optional(z.string()) }),
      target: ({ task, name }) => (name ? `${name}: ${task}` : task),
      prepare: async ({ task, name }, context) => {
        const role = name ? await this.named(name) : undefined;
        if (name && !role)
          throw new PlainError(`There is no subagent "${name}". Omit name, or use one of:\n${catalogue}`);
        return { access: { kind: "none" }, run: () => run(task, role, context) };
      },
    });
  }

  async named(name: string): Promise<NamedAgent | undefined> {
    const definition = (await this.found()).find((one) => one.name.toLowerCase() === name.toLowerCase());
    if (!definition) return undefined;
    const parts = [definition.body];
    for (const wanted of definition.skills) {
      const skill = await this.skills.named(wanted);
      if (skill) parts.push(this.skills.render(skill, ""));
    }
    return { instructions: parts.join("\n\n"), narrow: (tools) => narrowTools(tools, definition) };
  }

  async report(): Promise<SetupItem[]> {
    const definitions = await this.found();
    const { kept, replaced } = firstOfEachName(definitions);
    const lines = catalogueLines(kept);
    const skills = new Set((await this.skills.all()).map(({ name }) => name.toLowerCase()));
    return definitions.map((one): SetupItem => {
      const item = { kind: "agent" as const, name: one.name, source: sourceOf(one.file) };
      const winner = replaced.get(one);
      if (winner) return { ...item, ...replacedBy(winner.file) };
      const missing = one.skills.filter((name) => !skills.has(name.toLowerCase())).map((name) => `skills: ${name}`);
      const caveat = noEffect([...one.withoutEffect, ...missing]);
      return { ...item, state: "ready", tokens: estimateTokens(lines.get(one) ?? ""), caveat };
    });
  }

  /** The project's before the personal ones, as in Claude Code. */
  private async found(): Promise<Definition[]> {
    const { files } = this;
    const read = (at: string, path: string, personal: boolean) =>
      files.collect(at, path, MARKDOWN, personal).flatMap((one) => files.read(one, { personal }) ?? []);
    const found = new Set([
      ...files.topFolders("nearest first").flatMap((folder) => read(folder, ".claude/agents", false)),
      ...(files.personal ? read(files.personal.claude, "agents", true) : []),
    ]);
    return (await Promise.all([...found].map(this.parse))).flat();
  }

  private readonly parse = oncePerFile(async (file): Promise<Definition[]> => {
    const complain = this.files.complain(file);
    const { fields, body, text, lineOf } = await splitFrontMatter(file.text, complain);
    if (!fields) return [];
    if (!text("description")) {
      if (!/^readme\./i.test(basename(file.path)))
        complain(1, t("A subagent needs a description in its front matter."));
      return [];
    }
    // Read as no list at all, it would give every tool.
    const unreadable = ["tools", "disallowedTools"].find((field) => fields.get(field.toLowerCase()) && !text(field));
    if (unreadable) {
      complain(lineOf(unreadable), t("{0} must be a list of tool names.", unreadable));
      return [];
    }
    const list = (field: string): string[] => text(field).match(LIST_ENTRY) ?? [];
    const allowed = text("tools") && !list("tools").includes("*") ? list("tools") : undefined;
    const mode = text("permissionMode");
    return [
      {
        name: (text("name") || basename(file.path).replace(MARKDOWN, "")).replace(/\s+/g, "-"),
        description: text("description"),
        file,
        body: body.trim(),
        allowed,
        denied: [...list("disallowedTools"), ...(mode === "plan" ? ["Edit", "Write", "Bash"] : [])],
        skills: list("skills"),
        withoutEffect: [
          ...FIELDS_WITHOUT_EFFECT.filter((field) => fields.has(field.toLowerCase()) && text(field) !== "inherit"),
          ...(["", "default", "plan"].includes(mode) ? [] : ["permissionMode"]),
          ...(fields.has("allowed-tools") ? ["allowed-tools"] : []),
          ...(allowed ?? []).filter((name) => !isKnownTool(name)),
        ],
      },
    ];
  });
}
