import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { t } from "@vscode/l10n";
import { TaskQueue } from "../base/async";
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

interface Program {
  /** All that the file says about what it does. */
  shown: string;
  /** Changes when a script that it runs does, which ends its approval. */
  fingerprint?: string;
}

/** Decides which of a repository's hooks and MCP servers may run. */
export class Consent {
  /** The fingerprint that was refused, by what was shown. */
  private readonly refused = new Map<string, string>();
  /** One question at a time, or two callers would both ask about the same file. */
  private readonly questions = new TaskQueue();

  constructor(
    private readonly host: ProjectHost,
    private readonly warn: (text: string) => void,
  ) {}

  /** Asks about those of `programs` that the user has not seen. Without a signal, it asks nothing. */
  async allowed<Given extends Program>(file: ProjectFile, programs: Given[], signal?: AbortSignal): Promise<Given[]> {
    if (signal) return this.questions.run(() => this.decide(file, programs, signal));
    const states = await Promise.all(programs.map((program) => this.stateOf(file, program)));
    return programs.filter((_, index) => states[index] === "approved");
  }

  /** Asks nothing. */
  async stateOf(file: ProjectFile, program: Program): Promise<"approved" | "waiting" | "refused" | "untrusted"> {
    if (!this.host.trusted()) return "untrusted";
    if ((await this.approval(file, program)).made) return "approved";
    return this.refused.get(program.shown) === (program.fingerprint ?? "") ? "refused" : "waiting";
  }

  /** A refusal holds for the chat, unless the user asks for the program after all. Without one, all are forgotten. */
  reconsider(program?: Program): void {
    if (program) this.refused.delete(program.shown);
    else this.refused.clear();
  }

  private approval(file: ProjectFile, { shown, fingerprint }: Program) {
    return storedChoice(this.host.home, "approved", [file.path, shown, ...(fingerprint ? [fingerprint] : [])]);
  }

  private async decide<Given extends Program>(file: ProjectFile, programs: Given[], signal: AbortSignal) {
    const states = await Promise.all(programs.map((program) => this.stateOf(file, program)));
    if (states.includes("untrusted"))
      this.warn(t("The programs in {0} do not run, because this workspace is not trusted.", file.label));
    const unseen = programs.filter((_, index) => states[index] === "waiting");
    const accepted = unseen.length > 0 && (await this.ask(file, unseen, signal));
    return programs.filter((_, index) => states[index] === "approved" || (accepted && states[index] === "waiting"));
  }

  private async ask(file: ProjectFile, programs: Program[], signal: AbortSignal): Promise<boolean> {
    const commands = new Set<string>();
    for (const { shown } of programs) {
      const changed = (await this.approval(file, { shown })).made;
      commands.add(changed ? t("{0} (its script has changed)", shown) : shown);
    }
    const answer = await this.host.ask?.({ kind: "programs", file: file.label, commands: [...commands] }, signal);
    if (!answer)
      this.warn(t("The programs in {0} do not run: they need your approval, and there is nobody to ask.", file.label));
    for (const program of programs)
      if (!answer?.accepted) this.refused.set(program.shown, program.fingerprint ?? "");
      else for (const one of [program, { shown: program.shown }]) await (await this.approval(file, one)).set(true);
    return answer?.accepted ?? false;
  }
}
