import { t } from "@vscode/l10n";
import type { ProjectFiles } from "./project-files";
import { type SetupItem, sourceOf } from "./setup-report";

/** What other agents read and Carryover does not, and what to do about it. */
const notRead = (): [paths: string, why: string][] => [
  [
    "GEMINI.md AGENTS.override.md .windsurfrules .windsurf/rules .roo/rules .roorules .kiro/steering .kilocode/rules .continue/rules .amazonq/rules .augment/rules .junie/guidelines.md",
    t("These rules are not read. Import them from AGENTS.md with @path."),
  ],
  [
    ".gemini/commands .windsurf/workflows .roo/commands .opencode/command .opencode/commands .codex/prompts .codex/skills",
    t("These are not read. Put commands in .claude/commands, and skills in .claude/skills."),
  ],
  [
    ".github/agents .github/chatmodes .cursor/agents .opencode/agent .opencode/agents .roomodes",
    t("Subagents are read from .claude/agents only."),
  ],
  [".github/hooks .cursor/hooks.json .clinerules/hooks", t("Hooks are read from Claude Code's settings files only.")],
  [
    ".cursorignore .clineignore .aiderignore .geminiignore .rooignore .claudeignore",
    t("This does not hide files from the agent. Add its patterns to the ignore setting."),
  ],
  [
    ".codex/config.toml .gemini/settings.json .roo/mcp.json .kiro/settings/mcp.json opencode.json opencode.jsonc",
    t("This agent's settings and servers are not read."),
  ],
  [".claude/output-styles", t("Output styles are not supported. Put the text in a rule.")],
  [".claude/workflows", t("Claude Code's workflow scripts are not run.")],
  [".claude/agent-memory", t("Claude Code's own memory is not read. Copy what matters into a rule.")],
];

export function otherFiles(files: ProjectFiles): SetupItem[] {
  const item = (path: string, detail: string): SetupItem => {
    const label = files.label(path);
    return { kind: "file", name: label, state: "unsupported", detail, source: sourceOf({ path, label }) };
  };
  const { root, roots } = files.workspace;
  const parents = files.topFolders().filter((folder) => !roots.includes(folder));
  const memory = files.findPersonal([`projects/${root.replace(/[^a-z0-9]/gi, "-")}/memory/MEMORY.md`]);
  return [
    ...notRead().flatMap(([list, why]) => {
      const paths = list.split(" ");
      const personal = paths.flatMap((path) => /^\.claude\/(.+)/.exec(path)?.[1] ?? []);
      const found = [
        ...files.topFolders().flatMap((folder) => files.find(folder, paths)),
        ...files.findPersonal(personal),
      ];
      return [...new Set(found)].map((path) => item(path, why));
    }),
    ...parents
      .flatMap((folder) => files.find(folder, [".claude/settings.json", ".claude/settings.local.json"]))
      .map((path) =>
        item(path, t("Settings are not read from parent folders, so its hooks and permission rules do not apply.")),
      ),
    ...memory.map((path) => item(path, t("Claude Code's own memory is not read. Copy what matters into a rule."))),
  ];
}
