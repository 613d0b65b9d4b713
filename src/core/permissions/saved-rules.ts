import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { messageOf, PlainError } from "../base/errors";
import { replaceFile } from "../workspace/replace-file";

const shape = z.record(z.string(), z.array(z.string()));

/** What "always allow" has saved, by project folder. It is kept outside the project, which could otherwise add to it. */
export class SavedRules {
  readonly #path: string;

  constructor(
    home: string,
    private readonly project: string,
  ) {
    this.#path = join(home, "allowed.json");
  }

  list(): string[] {
    return this.#read()[this.project] ?? [];
  }

  add(rules: string[]): void {
    const all = this.#read();
    all[this.project] = [...new Set([...(all[this.project] ?? []), ...rules])];
    replaceFile(this.#path, `${JSON.stringify(all, null, 2)}\n`, 0o600);
  }

  #read(): z.infer<typeof shape> {
    if (!existsSync(this.#path)) return {};
    try {
      return shape.parse(JSON.parse(new TextDecoder().decode(readFileSync(this.#path)).trim() || "{}"));
    } catch (error) {
      const cause = error instanceof z.core.$ZodError ? t("It must map folders to lists of rules.") : messageOf(error);
      throw new PlainError(t("The rules in {0} cannot be used. {1}", this.#path, cause));
    }
  }
}
