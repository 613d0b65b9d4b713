import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { t } from "@vscode/l10n";
import type { ProjectFile } from "./project-files";
import type { ProjectHost } from "./project-host";

/** A choice of the user's that outlasts the chat. One file for each, so that two windows never overwrite each other. */
export async function storedChoice(home: string, kind: "approved" | "disabled", about: string[]) {
  const { createHash } = await import("node:crypto");
  const text = JSON.stringify(about);
  const path = join(home, "programs", kind, createHash("sha256").update(text).digest("hex"));
  return {
    made: existsSync(path),
    async set(made: boolean): Promise<void> {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await (made ? writeFile(path, "") : rm(path, { force: true }));
    },
  };
}

/** Decides which of a repository's hooks and MCP servers may run. */
export class Consent {
  private readonly refused = new Set<string>();
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: ProjectHost,
    private readonly warn: (text: string) => void,
  ) {}

  /** Asks about those of `programs` that the user has not seen. `shown` must hold all that decides what one does. */
  allowed<Program extends { shown: string }>(
    file: ProjectFile,
    programs: Program[],
    signal: AbortSignal,
  ): Promise<Program[]> {
    // One question at a time, or two callers would both ask about the same file.
    const turn = this.lastTurn.then(() => this.decide(file, programs, signal));
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  /** A refusal holds for the chat, unless the user asks for the program after all. */
  reconsider(program: { shown: string }): void {
    this.refused.delete(program.shown);
  }

  private async decide<Program extends { shown: string }>(file: ProjectFile, programs: Program[], signal: AbortSignal) {
    const { host } = this;
    if (programs.length === 0) return [];
    if (!host.trusted()) {
      this.warn(t("The programs in {0} do not run, because this workspace is not trusted.", file.label));
      return [];
    }
    const approval = ({ shown }: Program) => storedChoice(host.home, "approved", [file.path, shown]);
    const unseen: Program[] = [];
    for (const program of programs)
      if (!this.refused.has(program.shown) && !(await approval(program)).made) unseen.push(program);

    if (unseen.length > 0) {
      const commands = [...new Set(unseen.map(({ shown }) => shown))];
      const answer = await host.ask?.({ kind: "programs", file: file.label, commands }, signal);
      if (!answer)
        this.warn(
          t("The programs in {0} do not run: they need your approval, and there is nobody to ask.", file.label),
        );
      for (const program of unseen)
        if (answer?.accepted) await (await approval(program)).set(true);
        else this.refused.add(program.shown);
    }
    return programs.filter(({ shown }) => !this.refused.has(shown));
  }
}
