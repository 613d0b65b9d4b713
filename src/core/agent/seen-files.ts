import type { ChatState } from "../context/chat-state";
import type { Entry } from "../journal/entries";
import { versionOf } from "../tools/file-version";
import type { Workspace } from "../workspace/workspace";

/** The versions of files that the model has read, written or been sent. It follows the journal, so reloads and rewinds too. */
export class SeenFiles {
  #versions: Set<string> | undefined;

  constructor(
    private readonly state: ChatState,
    private readonly workspace: Workspace,
  ) {
    state.listeners.add((entry) => {
      if (entry.type === "rewind") this.#versions = undefined;
      else for (const key of this.#versions ? this.#keysOf(entry) : []) this.#versions?.add(key);
    });
  }

  has(path: string, text: string): boolean {
    this.#versions ??= new Set(this.state.standing("result", "user").flatMap((entry) => this.#keysOf(entry)));
    return this.#versions.has(`${versionOf(text)} ${this.workspace.label(path)}`);
  }

  #keysOf(entry: Entry): string[] {
    if (entry.type === "user")
      return (entry.attachments ?? []).flatMap((one) =>
        one.kind === "text" ? `${versionOf(one.text)} ${one.label}` : [],
      );
    const { read, changed = read, version } = (entry.type === "result" && entry.facts) || {};
    return changed && version ? [`${version} ${this.workspace.label(changed)}`] : [];
  }
}
