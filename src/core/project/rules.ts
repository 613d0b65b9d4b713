import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { t } from "@vscode/l10n";
import { splitFrontMatter } from "./front-matter";
import { oncePerFile, type ProjectFile, type ProjectFiles } from "./project-files";
import { parseRuleMarkdown, type RuleMarkdown } from "./rule-markdown";

const FOLDER_RULES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  ".github/copilot-instructions.md",
  "CLAUDE.local.md",
  ".claude/rules",
];
const MAX_IMPORT_HOPS = 5;
/** Anything else after an @ that names no file is taken for a person or a package. */
const MEANT_AS_FILE = /^[.~]{0,2}\/|\.md$/i;

export interface RuleSet {
  text: string;
  /** Every file that `text` covers, imports included. */
  names: string[];
  compactInstructions: string;
}

interface Rule extends RuleMarkdown {
  /** Takes a path relative to the folder that the rule belongs to. Missing if the rule has no `paths`. */
  matches?(path: string): boolean;
}

export class Rules {
  /** What `always` last gave, which a nested file need not import again. */
  private inEveryWindow?: string[];

  constructor(private readonly files: ProjectFiles) {}

  /** What every window holds. */
  async always(): Promise<RuleSet> {
    const chosen: ProjectFile[] = [];
    for (const root of this.files.workspace.roots)
      for (const file of this.inFolder(root)) if (!(await this.parse(file)).matches) chosen.push(file);
    const rules = await this.gather(chosen, new Set());
    this.inEveryWindow = rules.names;
    return rules;
  }

  /** What reading the file at `path` brings in. */
  async scopedTo(path: string, loaded: ReadonlySet<string>): Promise<RuleSet | undefined> {
    const { workspace } = this.files;
    const target = resolve(workspace.root, path);
    const root = workspace.roots.find((folder) => target.startsWith(join(folder, sep)));
    if (!root) return undefined;
    const parts = relative(root, target).split(sep);
    const chosen: ProjectFile[] = [];
    for (let depth = 0; depth < parts.length && parts[depth - 1] !== "node_modules"; depth++)
      for (const file of this.inFolder(join(root, ...parts.slice(0, depth)))) {
        if (loaded.has(file.label)) continue;
        const { matches } = await this.parse(file);
        if (matches ? matches(parts.slice(depth).join("/")) : depth > 0) chosen.push(file);
      }
    if (chosen.length === 0) return undefined;
    const everywhere = this.inEveryWindow ?? (await this.always()).names;
    const rules = await this.gather(chosen, new Set([...everywhere, ...loaded]));
    return rules.text ? rules : undefined;
  }

  private inFolder(folder: string): ProjectFile[] {
    return this.files
      .find(folder, FOLDER_RULES)
      .flatMap((path) => (isMarkdown(path) ? path : this.files.walk(path).filter(isMarkdown)))
      .flatMap((path) => this.files.read(path) ?? []);
  }

  /** Each file with its imports, and each text once: CLAUDE.md is often a link to AGENTS.md, or a copy. */
  private async gather(chosen: ProjectFile[], loaded: ReadonlySet<string>): Promise<RuleSet> {
    const names = new Set<string>();
    const byText = new Map<string, { label: string; rule: Rule }>();
    const add = async (file: ProjectFile, hops: number): Promise<void> => {
      if (names.has(file.label) || loaded.has(file.label)) return;
      names.add(file.label);
      const rule = await this.parse(file);
      if (rule.text && !byText.has(rule.text)) byText.set(rule.text, { label: file.label, rule });
      for (const { path, line } of rule.imports) {
        const complain = (problem: string) => this.files.complain(file)(line, problem);
        const target = resolve(dirname(file.path), path.replace(/^~(?=\/)/, homedir));
        if (!existsSync(target)) {
          if (MEANT_AS_FILE.test(path)) complain(t("The import @{0} names no file.", path));
        } else if (hops === MAX_IMPORT_HOPS) {
          complain(t("The import @{0} is nested more than {1} deep, so it was left out.", path, MAX_IMPORT_HOPS));
        } else {
          const imported = this.files.read(target, { refused: complain });
          if (imported) await add(imported, hops + 1);
        }
      }
    };
    for (const file of chosen) await add(file, 0);
    const found = [...byText.values()];
    return {
      text: found.map(({ label, rule }) => `<rules file=${JSON.stringify(label)}>\n${rule.text}\n</rules>`).join("\n"),
      names: [...names],
      compactInstructions: found.flatMap(({ rule }) => rule.compactInstructions || []).join("\n\n"),
    };
  }

  /** A rule whose scope cannot be read applies everywhere, so that it is not lost. */
  private readonly parse = oncePerFile(async (file): Promise<Rule> => {
    if (!isMarkdown(file.path)) return { text: file.text.trim(), imports: [], compactInstructions: "" };
    const complain = this.files.complain(file);
    const { fields, body, lineOf } = await splitFrontMatter(file.text, complain);
    const markdown = await parseRuleMarkdown(body);
    const paths = [fields?.get("paths") ?? []].flat();
    if (!paths.every((pattern) => typeof pattern === "string")) {
      complain(lineOf("paths"), t("paths must be a list of glob patterns."));
      return markdown;
    }
    const globs = paths.flatMap(globsOf);
    if (globs.length === 0) return markdown;
    const { default: picomatch } = await import("picomatch");
    const wanted = globs.filter((glob) => !glob.startsWith("!"));
    const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
    return { ...markdown, matches: picomatch(wanted.length > 0 ? wanted : "**", { dot: true, nocase: true, ignore }) };
  });
}

const isMarkdown = (path: string): boolean => /\.md$/i.test(path);

/** One entry may hold several patterns with commas between them. A pattern that names a folder covers what is in it. */
function globsOf(entry: string): string[] {
  return (entry.match(/(?:\{[^{}]*\}|[^,])+/g) ?? [])
    .map((glob) => glob.trim().replace(/^\.?\/|\/$/g, ""))
    .filter((glob) => glob !== "" && glob !== "!")
    .flatMap((glob) => (glob.endsWith("*") ? glob : [glob, `${glob}/**`]));
}
