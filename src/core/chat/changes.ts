import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { type FileChange, recordingChange } from "../agent/record-change";
import { PlainError } from "../base/errors";
import { blobRefOf } from "../journal/blobs";
import type { EntryOf } from "../journal/entries";
import { draftOf } from "./attachments";
import type { ChangedFile, RestoreResult, RewindOptions } from "./view";

/** Going back: in the files that the agent edited, in the conversation, or both. */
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
    const { state } = this.agent;
    const { host } = this.agent.services;
    return state.changedPaths().map((path) => ({
      path,
      label: host.workspace.label(path),
      created: state.files.get(path)?.before === undefined,
    }));
  }

  /** The file as the chat found it. */
  original(path: string): string | undefined {
    const { files, journal } = this.agent.state;
    const before = files.get(path)?.before;
    return before && journal.blobs.text(before);
  }

  async revert(path: string, overwrite = false): Promise<RestoreResult> {
    this.writable();
    const changes = this.agent.state.journal.all("change").filter((change) => change.path === path);
    return this.#tellRestored(await this.#restore(changes, overwrite));
  }

  /** To just before the prompt `id`. */
  async rewind(id: number, { conversation, code, overwrite = false }: RewindOptions): Promise<RestoreResult> {
    this.writable();
    const { agent } = this;
    const { state } = agent;
    const prompt = this.prompts().find((one) => one.id === id);
    if (!prompt) throw new PlainError(t("That message is no longer part of the chat."));
    agent.compaction.close();
    while (agent.running) {
      agent.stop();
      await agent.running;
    }
    const result = await this.#restore(
      code ? state.journal.all("change").filter((change) => change.id > id) : [],
      overwrite,
    );
    if ("conflicts" in result || !conversation) return this.#tellRestored(result);
    if (agent.running) throw new PlainError(t("The agent is working. Stop it first, or wait until it has finished."));
    const said = state.journal.get(id) as EntryOf<"user">;
    const queued = [...state.queue.values()];
    const unapproves = state.standing("plan").some((plan) => plan.id > id && plan.approved);
    state.append({ type: "rewind", to: id });
    // Messages that wait would be sent ahead of the corrected prompt, so they go back with it.
    for (const { id: target } of queued) state.append({ type: "dequeued", target });
    if (unapproves) state.append({ type: "choice", mode: "plan" });
    await state.journal.sync();
    return { ...result, prompt: draftOf([said, ...queued], state.journal.blobs) };
  }

  /** Puts each file back as it was before the first of `changes` to it. */
  async #restore(changes: EntryOf<"change">[], overwrite: boolean): Promise<RestoreResult> {
    const { state } = this.agent;
    const { host } = this.agent.services;
    const { workspace } = host;
    const steps: (FileChange & { edited: boolean })[] = [];
    for (const path of new Set(changes.map((change) => change.path))) {
      const own = changes.filter((change) => change.path === path);
      const before = await workspace.readText(path);
      const [target, now] = [own[0]?.before, before === undefined ? undefined : blobRefOf(before)];
      // The user has edited the file if any change did not start from the one before.
      const edited = own.some((change, at) => change.after !== (at + 1 < own.length ? own[at + 1]?.before : now));
      if (now !== target) steps.push({ path, before, after: target && state.journal.blobs.text(target), edited });
    }
    const labels = (some: { path: string }[]) => some.map(({ path }) => workspace.label(path));
    const conflicts = labels(steps.filter(({ edited }) => edited));
    if (conflicts.length > 0 && !overwrite) return { conflicts };
    for (const step of steps)
      await recordingChange(state, step, async () => {
        await workspace.change(step.path, step.before, step.after);
        return { changed: step };
      });
    return { restored: labels(steps) };
  }

  /** A model that remembers its edits has to hear that they are gone. */
  #tellRestored(result: RestoreResult): RestoreResult {
    if ("restored" in result && result.restored.length > 0)
      this.agent.briefing.tell("reminder", `The user undid your edits to: ${result.restored.join(", ")}`);
    return result;
  }
}
