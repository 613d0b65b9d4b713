import { resolve } from "node:path";
import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { planRestore, type Restoration, restore } from "../agent/checkpoints/restore";
import { PlainError } from "../base/errors";
import type { EntryOf } from "../journal/entries";
import { draftOf } from "./attachments";
import type { ChangedFile, Prompt } from "./view";

/** What to do with a file that the user has changed too. With neither, nothing is done. */
export interface RestoreOptions {
  overwrite?: boolean;
  keepMine?: boolean;
}

export interface RewindOptions extends RestoreOptions {
  conversation: boolean;
  code: boolean;
}

/** With `conflicts`, files that the user has changed too, nothing was done: ask, then repeat with an option. */
export type RestoreResult = { conflicts: string[] } | { restored: string[]; kept?: string[]; prompt?: Prompt };

export interface RestoredFile {
  label: string;
  /** What would happen to it, in a line for the user. */
  description: string;
  /** The user has changed it too. */
  mine: boolean;
}

export interface RewindPreview {
  files: RestoredFile[];
  /** Some commands ran without checkpoints, so what they did would stay. */
  missed: boolean;
}

const MAX_TOLD_FILES = 50;

/** Going back: in the files that the agent changed, in the conversation, or both. */
export class Changes {
  /** `writable` throws if the chat is read-only. */
  constructor(
    private readonly agent: Agent,
    private readonly writable: () => void,
  ) {}

  prompts(): { id: number; text: string; at: number }[] {
    const said = this.agent.state.standing("user");
    return said
      .filter(({ origin }) => origin === "prompt" || origin === "steer")
      .map(({ id, text, at }) => ({ id, text, at }));
  }

  files(): ChangedFile[] {
    const { history } = this.agent.checkpoints;
    const counted = history.count;
    const paths = history.changedPaths();
    if (paths.length !== counted) this.agent.live.set({});
    return paths.map((path) => ({
      path,
      label: this.#workspace.label(path),
      created: history.steps.get(path)?.[0]?.before === undefined,
    }));
  }

  /** The file as the chat found it. */
  original(path: string): string | undefined {
    const { history } = this.agent.checkpoints;
    const content = history.content(path, history.steps.get(path)?.[0]?.before);
    return content && new TextDecoder().decode(content.bytes);
  }

  /** What restoring the code to just before the prompt `id` would do. */
  async preview(id: number): Promise<RewindPreview> {
    const { checkpoints, state } = this.agent;
    await checkpoints.update();
    const files = (await planRestore(checkpoints.history, this.#workspace, id)).map(({ path, action, mine }) => ({
      label: this.#workspace.label(path),
      description: describe(action, this.#workspace.label(path), mine),
      mine,
    }));
    const { journal } = state;
    const upgraded = journal.all("chat").find(({ format }) => format > 1)?.id ?? Number.POSITIVE_INFINITY;
    const missed =
      journal.all("checkpoint").some(({ commands, missed }) => missed && (commands?.to ?? 0) >= id) ||
      (id < upgraded &&
        journal.all("result").some((result) => result.facts?.command && id < result.id && result.id < upgraded));
    return { files, missed };
  }

  async revert(path: string, overwrite = false): Promise<RestoreResult> {
    this.writable();
    return this.#restore({ since: 0, paths: [path], options: { overwrite } });
  }

  /** To just before the prompt `id`. */
  async rewind(id: number, { conversation, code, ...options }: RewindOptions): Promise<RestoreResult> {
    this.writable();
    const { state } = this.agent;
    if (!this.prompts().some((one) => one.id === id))
      throw new PlainError(t("That message is no longer part of the chat."));
    await this.#stop();
    let prompt: Prompt | undefined;
    const rewindChat = () => {
      const said = state.journal.get(id) as EntryOf<"user">;
      const queued = [...state.queue.values()];
      const unapproves = state.standing("plan").some((plan) => plan.id > id && plan.approved);
      state.append({ type: "rewind", to: id });
      // Messages that wait would be sent ahead of the corrected prompt, so they go back with it.
      for (const { id: target } of queued) state.append({ type: "dequeued", target });
      if (unapproves) state.append({ type: "choice", mode: "plan" });
      prompt = draftOf([said, ...queued], state.journal.blobs);
    };
    const result = await this.#restore(
      { since: id, paths: code ? undefined : [], options },
      conversation ? rewindChat : undefined,
    );
    return "conflicts" in result ? result : { ...result, prompt };
  }

  /** The entry of the latest rewind, revert or undo, unless the conversation has gone on since. */
  undoable(): number | undefined {
    for (const entry of this.agent.state.journal.latest("user", "assistant", "rewind", "checkpoint")) {
      if (entry.type === "rewind") return entry.id;
      if (entry.type !== "checkpoint") return undefined;
      if (entry.restore) return entry.restore === "failed" ? undefined : entry.id;
    }
    return undefined;
  }

  /** Takes back the latest rewind, revert or undo. */
  async undo(options: RestoreOptions = {}): Promise<RestoreResult> {
    this.writable();
    const { state, checkpoints } = this.agent;
    const { journal } = state;
    const latest = journal.get(this.undoable() ?? 0);
    if (!latest) throw new PlainError(t("There is no rewind to undo."));
    const isRewind = latest.type === "rewind";
    const entry = isRewind ? journal.get(latest.id - 1) : latest;
    const restored = entry?.type === "checkpoint" && (!isRewind || entry.restore === "both") ? entry : undefined;
    const rewindChat = () => {
      const modes = journal.all("choice").filter(({ mode }) => mode);
      const mode = modes.findLast(({ id }) => id < latest.id)?.mode;
      // Rewinding a rewind brings back what it took out.
      state.append({ type: "rewind", to: latest.id });
      if (mode && mode !== state.choice.mode) state.append({ type: "choice", mode });
    };
    const paths = restored?.files.map(({ path }) => checkpoints.history.pathOf(path)) ?? [];
    return this.#restore(
      { since: restored?.id ?? 0, paths, options, undoing: true },
      isRewind ? rewindChat : undefined,
    );
  }

  /** The absolute paths of the labels in a result. */
  pathsOf(labels: string[]): string[] {
    return labels.map((label) => resolve(this.#workspace.root, label));
  }

  get #workspace() {
    return this.agent.services.host.workspace;
  }

  async #stop(): Promise<void> {
    const { agent } = this;
    agent.compaction.close();
    while (agent.running) {
      agent.stop();
      await agent.running;
    }
  }

  /** Undoes the changes to `paths` from entry `since` on, and then, with nothing in between, calls `rewindChat`. */
  async #restore(
    { since, paths, options, undoing }: { since: number; paths?: string[]; options: RestoreOptions; undoing?: true },
    rewindChat?: () => void,
  ): Promise<RestoreResult> {
    const { agent } = this;
    const { checkpoints } = agent;
    const labels = (files: { path: string }[]) => files.map(({ path }) => this.#workspace.label(path));
    const result = await checkpoints.whileStill(async (): Promise<RestoreResult> => {
      this.writable();
      if (rewindChat && agent.running)
        throw new PlainError(t("The agent is working. Stop it first, or wait until it has finished."));
      const all = await planRestore(checkpoints.history, this.#workspace, since, paths);
      const kept = options.overwrite ? [] : labels(all.filter(({ mine }) => mine));
      if (kept.length > 0 && !options.keepMine) return { conflicts: kept };
      const plan = all.filter(({ mine }) => options.overwrite || !mine);
      await restore(checkpoints, this.#workspace, plan, rewindChat !== undefined);
      const restored = labels(plan);
      rewindChat?.();
      // A model that remembers its edits has to hear that they are gone.
      if (!rewindChat && restored.length > 0)
        this.#tell(undoing ? "took back the last restore of" : "undid your edits to", restored);
      return { restored, kept: kept.length > 0 ? kept : undefined };
    });
    await agent.state.journal.sync();
    return result;
  }

  #tell(what: string, labels: string[]): void {
    const more = labels.length > MAX_TOLD_FILES ? `, and ${labels.length - MAX_TOLD_FILES} more files` : "";
    this.agent.briefing.tell("reminder", `The user ${what}: ${labels.slice(0, MAX_TOLD_FILES).join(", ")}${more}`);
  }
}

function describe(action: Restoration["action"], label: string, mine: boolean): string {
  const what = {
    restore: t("Restore {0}", label),
    delete: t("Delete {0}", label),
    recreate: t("Bring back {0}", label),
  };
  return mine ? t("{0} (you changed it too)", what[action]) : what[action];
}
