import { t } from "@vscode/l10n";
import { type Complain, lineAt } from "./project-files";

/** Blank lines may come first. So may a title, if a field that we know shows that the dashes are not just a rule. */
const OPENING = /^\s*---[ \t]*\n|^\s*[^\s-].*\n\s*---[ \t]*\n(?=(?:name|description|paths):)/i;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
/** Values that people leave unquoted although YAML wants quotes: `Use when: ...`, `*.ts`, `[from] [to]`. */
const LOOSE_VALUE = /^([\w-]+:[ \t]+|[ \t]*-[ \t]+)([^\s"'[|>#].*|\[.*\] +\S.*)$/gm;

export interface FrontMatter {
  /** By lower-case name. Every scalar is a string. Missing if the front matter is malformed. */
  fields?: Map<string, unknown>;
  /** The text, with the front matter's lines left blank so that line numbers still hold. */
  body: string;
  lineOf(field: string): number;
}

export async function splitFrontMatter(text: string, complain: Complain): Promise<FrontMatter> {
  const start = OPENING.exec(text)?.[0].length;
  const lineOf = (field: string) => lineAt(text, Math.max(0, text.search(new RegExp(`^${field}:`, "im"))));
  if (start === undefined) return { fields: new Map(), body: text, lineOf };
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) {
    complain(lineAt(text, start - 1), t("The front matter has no closing --- line."));
    return { body: text, lineOf };
  }
  const source = text.slice(start, start + closing.index);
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
      // An unquoted glob reads as an alias that leads nowhere.
    }
    return { line: 1, problem: t("Expected lines of the form name: value") };
  };
  const strict = parse(source);
  const result = strict.value
    ? strict
    : parse(source.replace(LOOSE_VALUE, (_, key: string, value: string) => key + JSON.stringify(value.trim())));
  if (!result.value) {
    complain(lineAt(text, start) + result.line - 1, t("The front matter is not valid YAML: {0}", result.problem));
    return { body, lineOf };
  }
  const fields = new Map(Object.entries(result.value).map(([name, value]) => [name.toLowerCase(), value]));
  return { fields, body, lineOf };
}
