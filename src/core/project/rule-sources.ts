/** A place where some agent keeps rules: a file, or a folder of them. */
export interface RuleSource {
  path: string;
  /** For a folder: which files below it are rules, by their path within it. */
  holds?: RegExp;
  /** A rule that names no files is then loaded on request, and not always. */
  onRequest?: boolean;
  /** Whether `*.ts` matches in every folder. */
  anyDepth?: boolean;
}

const MARKDOWN = /\.md$/i;
/** Cline keeps other things in these subfolders. */
const CLINE_RULES = /^(?!(workflows|hooks|skills)\/).*\.(md|txt)$/i;

export const PERSONAL_RULES: RuleSource[] = [{ path: "CLAUDE.md" }, { path: "rules", holds: MARKDOWN }];

export const FOLDER_RULES: RuleSource[] = [
  { path: "AGENTS.md" },
  { path: "CLAUDE.md" },
  { path: ".claude/CLAUDE.md" },
  { path: ".github/copilot-instructions.md" },
  { path: "CLAUDE.local.md" },
  { path: ".claude/rules", holds: MARKDOWN },
  { path: ".github/instructions", holds: MARKDOWN, onRequest: true, anyDepth: true },
  { path: ".cursorrules" },
  { path: ".cursor/rules", holds: /\.mdc?$/i, onRequest: true, anyDepth: true },
  { path: ".clinerules", holds: CLINE_RULES },
  { path: ".cline/rules", holds: CLINE_RULES },
];
