import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { Settings } from "../core";
import { checkSettings, isRecord, messageOf, realPath, replaceFile } from "../core";
import { UsageError } from "./options";

/** Lines copied from the editor's settings have this before each name. */
const PREFIX = "carryover.";

/** settings.json in the home folder. It may have comments, which saving keeps. */
export class SettingsFile {
  readonly path: string;
  settings: Settings;
  readonly unknownNames: string[];

  constructor(readonly home: string) {
    this.path = join(home, "settings.json");
    const entries = Object.entries(this.#read().values);
    const values = Object.fromEntries(entries.map(([name, value]) => [name.replace(PREFIX, ""), value]));
    const { settings, problems } = checkSettings(values);
    if (problems.length > 0) throw new UsageError(problems.map((problem) => `${this.path}: ${problem}`).join("\n"));
    this.settings = settings;
    this.unknownNames = Object.keys(values).filter((name) => !Object.hasOwn(settings, name));
  }

  async save<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
    const { text, values } = this.#read();
    const name = PREFIX + key in values ? PREFIX + key : key;
    const edits = modify(text, [name], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    replaceFile(realPath(this.path), Buffer.from(applyEdits(text, edits)));
    this.settings = { ...this.settings, [key]: value };
  }

  #read(): { text: string; values: Record<string, unknown> } {
    let text = "";
    try {
      if (existsSync(this.path)) text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(this.path));
    } catch (error) {
      throw new UsageError(`${this.path}: ${messageOf(error)}`);
    }
    const errors: ParseError[] = [];
    const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split("\n").length;
      throw new UsageError(
        t("{0}:{1}: This is not valid JSON ({2}).", this.path, line, printParseErrorCode(errors[0].error)),
      );
    }
    if (!isRecord(values)) throw new UsageError(t("{0}: The settings must be one JSON object.", this.path));
    return { text, values };
  }
}
