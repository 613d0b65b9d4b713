import { t } from "@vscode/l10n";
import { lineAt } from "../tools/lines";
import type { Complain } from "./project-files";

/** The names under which Claude Code and Cline, Cursor, and Copilot list a rule's files. */
export const GLOB_FIELDS = ["paths", "globs", "applyTo"];

const KNOWN_FIELDS = [
  ...GLOB_FIELDS,
  ...["name", "description", "alwaysApply", "argument-hint", "allowed-tools", "tools", "agent", "mode", "model"],
];
/** Blank lines may come first. So may a title, if a field that we know shows that the dashes are not just a rule. */
const OPENING = new RegExp(
  String.raw`^\s*---[ \t]*\n|^\s*[^\s-].*\n\s*---[ \t]*\n(?=\s*(?:${KNOWN_FIELDS.join("|")}):)`,
  "i",
);
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
/** Values that people leave unquoted although YAML wants quotes: `Use when: ...`, `[from] [to]`. */
const LOOSE_VALUE = /^([\w-]+:[ \t]+|[ \t]*-[ \t]+)([^\s"'[|>#].*|\[.*\] +\S.*)$/gm;
/** Claude Code writes subagents whose description runs on, unquoted and unindented, through lines of dialogue. */
const LOOSE_DESCRIPTION =
  /^(description:[ \t]+)([^\s"'|>].*(?:\n(?!(?!(?:user|assistant|context|examples?):)[\w-]+:).*)*)/im;
/** `[optional: a note]` is text, although YAML can read it as a list of maps. */
const BRACKETED_HINT = /^(argument-hint:[ \t]+)(\[[^"'\n].*)$/im;
const GLOB_BLOCK = new RegExp(`^(?:${GLOB_FIELDS.join("|")}):.*(?:\\n(?![^\\s#-]).*)*`, "gim");

export interface FrontMatter {
  /** By lower-case name. Every scalar is a string. Missing if the front matter is malformed. */
  fields?: Map<string, unknown>;
  /** The text, with the front matter's lines left blank so that line numbers still hold. */
  body: string;
  lineOf(field: string): number;
  /** A field on one line. Empty if it is missing. */
  text(field: string): string;
  /** Undefined if it is missing. One that is neither true nor false is reported, and counts as true. */
  flag(field: string): boolean | undefined;
}

export async function splitFrontMatter(source: string, complain: Complain): Promise<FrontMatter> {
  const { fields, body } = await split(source, complain);
  const lineOf = (field: string) => lineAt(source, Math.max(0, source.search(new RegExp(`^${field}:`, "im"))));
  const text = (field: string) => oneLine(fields?.get(field.toLowerCase()));
  const flag = (field: string) => {
    if (!text(field)) return undefined;
    if (/^(false|no|off|0)$/i.test(text(field))) return false;
    if (!/^(true|yes|on|1)$/i.test(text(field))) complain(lineOf(field), t("{0} must be true or false.", field));
    return true;
  };
  return { fields, body, lineOf, text, flag };
}

async function split(text: string, complain: Complain): Promise<Pick<FrontMatter, "fields" | "body">> {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return { fields: new Map(), body: text };
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) {
    complain(lineAt(text, start - 1), t("The front matter has no closing --- line."));
    return { body: text };
  }
  const source = text
    .slice(start, start + closing.index)
    .replace(GLOB_BLOCK, quoteGlobs)
    .replace(BRACKETED_HINT, quote);
  const end = start + closing.index + closing[0].length;
  const body = text.slice(0, end).replace(/[^\n]+/g, "") + text.slice(end);

  const { parseDocument } = await import("yaml");
  const parse = (yaml: string) => {
    const document = parseDocument(yaml, { schema: "failsafe", prettyErrors: false, logLevel: "error" });
    const [error] = document.errors;
    if (error) return { line: lineAt(yaml.trimEnd(), error.pos[0]), problem: error.message };
    try {
      const value: unknown = document.toJS() ?? {};
      if (typeof value === "object" && !Array.isArray(value)) return { value: value as object };
    } catch {
      // An unquoted value that starts with * reads as an alias that leads nowhere.
    }
    return { line: 1, problem: t("Expected lines of the form name: value") };
  };
  const strict = parse(source);
  const result = strict.value ? strict : parse(source.replace(LOOSE_DESCRIPTION, quote).replace(LOOSE_VALUE, quote));
  if (!result.value) {
    complain(lineAt(text, start) + result.line - 1, t("The front matter is not valid YAML: {0}", result.problem));
    return { body };
  }
  return { fields: new Map(Object.entries(result.value).map(([name, value]) => [name.toLowerCase(), value])), body };
}

/** Keeps the line ends, so that line numbers still hold. */
const quote = (_: string, key: string, value: string) => key + JSON.stringify(value.trim()) + value.replace(/.+/g, "");

/** Globs are full of what YAML gives a meaning: `*` starts an alias, `!` a tag, and `"src\tests"` holds a tab. */
function quoteGlobs(block: string): string {
  return block
    .replace(/"[^"\n]*"/g, (quoted) => quoted.replace(/\\\\?/g, "\\\\"))
    .replace(/^(\w+:[ \t]+|[ \t]*-[ \t]+)([^\s#|>].*)$/gm, (line, key: string, rest: string) => {
      const value = rest.replace(/[ \t]#.*/, "").trim();
      if (/^(["']).*\1 *, *["']/.test(value)) return `${key}[${value}]`;
      if (/^(null|~)$/.test(value)) return key;
      if (/^\[[^"']*\]$/.test(value)) return key + JSON.stringify(value.slice(1, -1));
      return /^["']|^\[(\s*["']|[^\]]*$)/.test(value) ? line : key + JSON.stringify(value);
    });
}

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(", ")}]`;
  return typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "";
}
