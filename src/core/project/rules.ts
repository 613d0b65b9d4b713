import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { t } from "@vscode/l10n";
import { estimateTokens } from "../base/tokens";
import { withoutOwnSecrets } from "../permissions/known-secrets";
import type { ClaudeSettings } from "./claude-settings";
import { GLOB_FIELDS, splitFrontMatter } from "./front-matter";
import { globMatcher, type Matcher } from "./globs";
import { isBelow, oncePerFile, type ProjectFile, type ProjectFiles, slashed } from "./project-files";
import { parseRuleMarkdown, type RuleMarkdown } from "./rule-markdown";
import { FOLDER_RULES, PERSONAL_RULES, type RuleSource } from "./rule-sources";
import { type SetupItem, sourceOf } from "./setup-report";

const MAX_IMPORT_HOPS = 5;
/** Anything else after an @ that names no file is taken for a person, a package or a path alias. */
const MEANT_AS_FILE = /^(\.\.?|~)\/|\.md$/i;

export interface RuleSet {
  text: string;
  /** Every file that `text` covers, imports included. */
  names: string[];
  compactInstructions: string;
}

interface Content extends RuleMarkdown {
  globs: string[];
  /** Its front matter says so, or cannot be read: a rule is better sent too often than lost. */
  always: boolean;
  /** Copilot's `excludeAgent` keeps it for code review. */
  forReview?: boolean;
  matchers: Map<RuleSource, ReturnType<typeof globMatcher>>;
}

interface Rule {
  file: ProjectFile;
  content: Content;
  /** The folder that its patterns start from. */
  folder: string;
  personal: boolean;
  applies: "always" | "on request" | "excluded" | Matcher;
}

/** A file of a rule set. `sameAs` names the file whose text it repeats. */
interface Gathered {
  file: ProjectFile;
  content: Content;
  sameAs?: string;
}

export class Rules {
  /** What `always` last gave, which a nested file need not import again. */
  private inEveryWindow?: string[];
  /** By label, so that a copy of a rule that is already in the window is not sent. */
  private readonly texts = new Map<string, string>();

  constructor(
    private readonly files: ProjectFiles,
    private readonly settings: ClaudeSettings,
  ) {}

  /** What every window holds. */
  async always(): Promise<RuleSet> {
    const chosen = (await this.atTop()).filter(({ applies }) => applies === "always");
    const rules = setOf(await this.gather(chosen, new Set()));
    this.inEveryWindow = rules.names;
    return rules;
  }

  /** Those that name no files and are not always on. They are offered as skills. */
  async onRequest(): Promise<ProjectFile[]> {
    return (await this.atTop()).filter(({ applies }) => applies === "on request").map(({ file }) => file);
  }

  /** What reading the file at `path` brings in. */
  async scopedTo(path: string, loaded: ReadonlySet<string>): Promise<RuleSet | undefined> {
    const { workspace } = this.files;
    const target = resolve(workspace.root, path);
    const root = workspace.roots.find((folder) => isBelow(target, folder));
    if (!root) return undefined;
    const parts = relative(root, target).split(sep);
    const nested: string[] = [];
    for (let depth = 1; depth < parts.length && parts[depth - 1] !== "node_modules"; depth++)
      nested.push(join(root, ...parts.slice(0, depth)));
    const chosen = (await this.found([...this.files.parents(root), root, ...nested], root)).filter(
      ({ file, folder, applies }) =>
        !loaded.has(file.label) &&
        (typeof applies === "function"
          ? applies(slashed(relative(folder, target)))
          : applies === "always" && nested.includes(folder)),
    );
    if (chosen.length === 0) return undefined;
    const everywhere = this.inEveryWindow ?? (await this.always()).names;
    const rules = setOf(await this.gather(chosen, new Set([...everywhere, ...loaded])));
    return rules.text ? rules : undefined;
  }

  async report(): Promise<SetupItem[]> {
    const rules = await this.atTop();
    const item = (file: ProjectFile, rest: Pick<SetupItem, "state" | "detail" | "tokens">): SetupItem => ({
      kind: "rule",
      name: file.label,
      source: sourceOf(file),
      ...rest,
    });
    const always = await this.gather(
      rules.filter(({ applies }) => applies === "always"),
      new Set(),
    );
    return [
      ...always.map((one) =>
        one.sameAs
          ? item(one.file, { state: "off", detail: t("The same text as {0}, which is sent once.", one.sameAs) })
          : item(one.file, { state: "active", tokens: estimateTokens(setOf([one]).text) }),
      ),
      ...rules.flatMap(({ file, content, applies }) => {
        if (applies === "excluded") return item(file, { state: "off", detail: t("Left out by claudeMdExcludes.") });
        if (typeof applies !== "function") return [];
        return item(file, { state: "ready", detail: t("Loads with {0}", content.globs.join(", ")) });
      }),
    ];
  }

  private atTop(): Promise<Rule[]> {
    return this.found(this.files.topFolders(), this.files.workspace.root);
  }

  /** The personal rules, whose patterns start from `root`, and then those of each of `folders`. */
  private async found(folders: string[], root: string): Promise<Rule[]> {
    const { files } = this;
    const places = [
      ...(files.personal ? [{ at: files.personal.claude, folder: root, personal: true }] : []),
      ...folders.map((folder) => ({ at: folder, folder, personal: false })),
    ];
    const rules: Rule[] = [];
    let excluded: Matcher | undefined;
    for (const { at, folder, personal } of places)
      for (const source of personal ? PERSONAL_RULES : FOLDER_RULES)
        for (const path of files.collect(at, source.path, source.holds, personal)) {
          const file = files.read(path, { personal });
          if (!file) continue;
          excluded ??= await this.exclusions();
          const content = await this.parse(file);
          const applies = [path, file.path].some(excluded) ? "excluded" : await scopeOf(content, source);
          rules.push({ file, content, folder, personal, applies });
        }
    return rules;
  }

  /** The patterns are meant for absolute paths, but people write relative ones too. */
  private async exclusions(): Promise<Matcher> {
    const patterns = (await this.settings.list(["claudeMdExcludes"])).map(({ value }) => value);
    const matches = await globMatcher(patterns);
    if (typeof matches !== "function") return () => matches === "everything";
    return (path) => matches(slashed(path).replace(/^\//, "")) || matches(this.files.label(path));
  }

  /** Each file with its imports, and each text once: CLAUDE.md is often a link to AGENTS.md, or a copy. */
  private async gather(chosen: Rule[], loaded: ReadonlySet<string>): Promise<Gathered[]> {
    const gathered = new Map<string, Gathered>();
    const sent = new Map([...loaded].map((label) => [this.texts.get(label), label]));
    const add = async (file: ProjectFile, rule: Rule, hops: number): Promise<void> => {
      if (gathered.has(file.label) || loaded.has(file.label)) return;
      const content = await this.parse(file);
      const words = this.texts.get(file.label);
      gathered.set(file.label, { file, content, sameAs: words ? sent.get(words) : undefined });
      if (!sent.has(words)) sent.set(words, file.label);
      for (const { path, line } of content.imports) {
        const refused = (problem: string) => this.files.complain(file)(line, problem);
        const written = path.replace(/^~(?=\/)/, () => this.files.personal?.home ?? homedir());
        // Cursor's rules name files from the project's folder.
        const starts = /\.mdc$/i.test(file.path) ? [dirname(file.path), rule.folder] : [dirname(file.path)];
        const target = starts
          .map((start) => resolve(start, written))
          .find((one) => this.files.workspace.isRemote(one) || existsSync(one));
        if (!target) {
          if (MEANT_AS_FILE.test(path)) refused(t("The import @{0} names no file.", path));
        } else if (hops === MAX_IMPORT_HOPS) {
          refused(t("The import @{0} is nested more than {1} deep, so it was left out.", path, MAX_IMPORT_HOPS));
        } else {
          const imported = this.files.read(target, { personal: rule.personal, importedBy: refused });
          if (imported) await add(imported, rule, hops + 1);
        }
      }
    };
    for (const rule of chosen) await add(rule.file, rule, 0);
    return [...gathered.values()];
  }

  private readonly parse = oncePerFile(async (file): Promise<Content> => {
    const content = await this.contentOf(file);
    this.texts.set(file.label, content.text.replace(/\s+/g, " "));
    return { ...content, matchers: new Map() };
  });

  private async contentOf(file: ProjectFile): Promise<Omit<Content, "matchers">> {
    if (!/\.(mdc?|clinerules)$/i.test(file.path))
      return {
        text: withoutOwnSecrets(file.path, file.text.trim()),
        imports: [],
        compactInstructions: "",
        globs: [],
        always: false,
      };
    const complain = this.files.complain(file);
    const { fields, body, lineOf, flag, text } = await splitFrontMatter(file.text, complain);
    const markdown = await parseRuleMarkdown(body);
    const globs: string[] = [];
    let always = !fields || flag("alwaysApply") === true;
    for (const field of GLOB_FIELDS) {
      const patterns = [fields?.get(field.toLowerCase()) ?? []].flat();
      if (patterns.every((pattern) => typeof pattern === "string")) globs.push(...patterns);
      else {
        complain(lineOf(field), t("{0} must be a list of glob patterns.", field));
        always = true;
      }
    }
    return { ...markdown, globs, always, forReview: /\b(coding|cloud)-agent\b/.test(text("excludeAgent")) };
  }
}

async function scopeOf({ always, forReview, globs, matchers }: Content, source: RuleSource): Promise<Rule["applies"]> {
  if (forReview) return "on request";
  if (always) return "always";
  if (!matchers.has(source)) matchers.set(source, globMatcher(globs, source.anyDepth));
  const matcher = await matchers.get(source);
  if (matcher === "everything") return "always";
  return matcher ?? (source.onRequest ? "on request" : "always");
}

function setOf(gathered: Gathered[]): RuleSet {
  const sent = gathered.filter(({ content, sameAs }) => content.text && !sameAs);
  return {
    text: sent
      .map(({ file, content }) => `<rules file=${JSON.stringify(file.label)}>\n${content.text}\n</rules>`)
      .join("\n"),
    names: gathered.map(({ file }) => file.label),
    compactInstructions: sent.flatMap(({ content }) => content.compactInstructions || []).join("\n\n"),
  };
}
