// Loaded when the first code block is shown. Each grammar and theme is a chunk of its own.
import { createHighlighterCore, type GrammarState, type LanguageInput, type ThemedToken } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";

/** The grammar's own name comes first, then the other names that a fence may give. */
const GRAMMARS: Record<string, LanguageInput> = {
  "typescript ts mts cts": () => import("shiki/langs/typescript.mjs"),
  "javascript js mjs cjs jsx": () => import("shiki/langs/javascript.mjs"),
  tsx: () => import("shiki/langs/tsx.mjs"),
  "json jsonc json5 jsonl": () => import("shiki/langs/json.mjs"),
  "python py": () => import("shiki/langs/python.mjs"),
  "shellscript sh bash zsh shell console": () => import("shiki/langs/shellscript.mjs"),
  "powershell ps1 pwsh": () => import("shiki/langs/powershell.mjs"),
  "rust rs": () => import("shiki/langs/rust.mjs"),
  "go golang": () => import("shiki/langs/go.mjs"),
  java: () => import("shiki/langs/java.mjs"),
  "kotlin kt": () => import("shiki/langs/kotlin.mjs"),
  swift: () => import("shiki/langs/swift.mjs"),
  "c h cpp c++ hpp": () => import("shiki/langs/c.mjs"),
  "csharp cs c#": () => import("shiki/langs/csharp.mjs"),
  php: () => import("shiki/langs/php.mjs"),
  "html vue svelte": () => import("shiki/langs/html.mjs"),
  "css scss less": () => import("shiki/langs/css.mjs"),
  "xml svg": () => import("shiki/langs/xml.mjs"),
  "yaml yml": () => import("shiki/langs/yaml.mjs"),
  "toml ini": () => import("shiki/langs/toml.mjs"),
  sql: () => import("shiki/langs/sql.mjs"),
  "diff patch": () => import("shiki/langs/diff.mjs"),
  "markdown md": () => import("shiki/langs/markdown.mjs"),
  "docker dockerfile": () => import("shiki/langs/docker.mjs"),
};

const THEMES = {
  dark: () => import("shiki/themes/dark-plus.mjs"),
  light: () => import("shiki/themes/light-plus.mjs"),
};

/** Minified code would stall the page, so longer lines stay plain. */
const MAX_LINE = 500;

const core = createHighlighterCore({ engine: createJavaScriptRegexEngine({ forgiving: true }) });

/** Colours some more whole lines of one block. */
export type Tokenise = (lines: string) => ThemedToken[][];

export async function tokeniser(language: string, scheme: keyof typeof THEMES): Promise<Tokenise | undefined> {
  const found = Object.entries(GRAMMARS).find(([names]) => names.split(" ").includes(language.toLowerCase()));
  if (!found) return undefined;
  const [lang, theme, shiki] = [found[0].split(" ")[0] ?? "", `${scheme}-plus`, await core];
  if (!shiki.getLoadedLanguages().includes(lang)) await shiki.loadLanguage(found[1]);
  if (!shiki.getLoadedThemes().includes(theme)) await shiki.loadTheme(THEMES[scheme]);
  let grammarState: GrammarState | undefined;
  return (lines) => {
    const tokens = shiki.codeToTokensBase(lines, {
      lang,
      theme,
      grammarState,
      tokenizeMaxLineLength: MAX_LINE,
      tokenizeTimeLimit: 0,
    });
    grammarState = shiki.getLastGrammarState(tokens);
    return tokens;
  };
}
