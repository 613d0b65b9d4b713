import { t } from "@vscode/l10n";
import type { ProjectFiles } from "./project-files";
import { type SetupItem, sourceOf } from "./setup-report";

/** What other agents read and Carryover does not, and what to do about it. */
const notRead = (): [paths: string[], why: string][] => [
  [
    ["GEMINI.md", "AGENTS.override.md", ".windsurfrules", ".windsurf/rules", ".roo/rules", ".kiro/steering"],
    t("These rules are not read. Import them from AGENTS.md with @path."),
  ],
  [
    [".github/agents", ".github/chatmodes", ".cursor/agents", ".roomodes"],
    t("Subagents are read from .claude/agents only."),
  ],
  [
    [".github/hooks", ".cursor/hooks.json", ".clinerules/hooks"],
    t("Hooks are read from Claude Code's settings files only."),
  ],
  [
    [".cursorignore", ".clineignore", ".aiderignore"],
    t("This does not hide files from the agent. Add its patterns to the ignore setting."),
  ],
  [[".codex/config.toml", ".gemini/settings.json"], t("This agent's settings and servers are not read.")],
  [[".claude/output-styles"], t("Output styles are not supported. Put the text in a rule.")],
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
    ...notRead().flatMap(([paths, why]) =>
      files.topFolders().flatMap((folder) => files.find(folder, paths).map((path) => item(path, why))),
    ),
    ...parents
      .flatMap((folder) => files.find(folder, [".claude/settings.json", ".claude/settings.local.json"]))
      .map((path) =>
        item(path, t("Settings are not read from parent folders, so its hooks and permission rules do not apply.")),
      ),
    ...memory.map((path) => item(path, t("Claude Code's own memory is not read. Copy what matters into a rule."))),
  ];
}
