import { statSync } from "node:fs";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { estimateTokens } from "../base/tokens";
import type { Access, Tool } from "../tools/tool";
import type { Workspace } from "../workspace/workspace";
import { addUnlessThere } from "./add-note";
import { describeChanges, isLargeDeletion } from "./differences";
import { splitLines } from "./lines";
import { type Change, NotesFile, notesPathOf } from "./notes-file";
import { notesTool } from "./notes-tool";
import { openNotes, openTokens } from "./open-notes";
import type { SectionKind } from "./section-names";

/** Until a window names its own budget. */
const USUAL_BUDGET_TOKENS = 8000;

/** One chat's view of the notes: what its model has seen of them, and what it has not. */
export class AgentNotes {
  readonly tool: Tool = notesTool(
    () => this.#open(),
    (file, change) => this.#wrote(file, change),
  );
  /** The text that the model knows, but for `#untold`. Undefined before the first look. */
  #seen?: string;
  /** Changes by others that the agent's own write then built on. Undefined stands for too many to list. */
  #untold: (string | undefined)[] = [];
  /** An edit of the file that the agent asked for with a file tool. */
  #expected?: Change;
  #watched?: { setting: string; path: string; stamp?: string };
  #budget = USUAL_BUDGET_TOKENS;
  readonly #warned = new Set<string>();

  /** `seenAt` is a reopened chat's last activity. `warn` shows the user a notice. */
  constructor(
    private readonly workspace: Workspace,
    private readonly path: () => string,
    private readonly seenAt?: number,
    private readonly warn?: (text: string) => void,
  ) {}

  /**
   * The open notes and decisions, within a budget and without those that repeat a text of `inMemory`. With `markSeen`
   * off, `news` is not affected.
   */
  forWindow(budgetTokens: number, markSeen = true, inMemory: string[] = []): Promise<string | undefined> {
    this.#budget = budgetTokens;
    return this.#orWarn(async () => {
      const file = this.#open();
      const text = (await file.read()) ?? "";
      if (markSeen) [this.#seen, this.#untold, this.#watched] = [text, [], undefined];
      return text.trim() ? openNotes(file, text, "The notes", budgetTokens, inMemory) : undefined;
    });
  }

  /** What others changed since the model last saw the notes. It costs one `stat` when nothing did. */
  news(budgetTokens: number): Promise<string | undefined> {
    return this.#orWarn(async () => {
      if (!this.#touched() && this.#untold.length === 0) return undefined;
      const file = this.#open();
      const text = (await file.read()) ?? "";
      await this.#catchUp(file, text);
      const untold = this.#untold.splice(0);
      if (untold.length === 0) return undefined;
      if (!text.trim()) return `${file.label} was emptied or deleted outside this chat.`;
      const listed = `${file.label} was edited outside this chat:\n${untold.join("\n")}`;
      if (!untold.includes(undefined) && estimateTokens(listed) <= budgetTokens) return listed;
      return openNotes(file, text, "Edited outside this chat, the notes are now", budgetTokens);
    });
  }

  /** Adds a note for the user. The model hears of it through `news`. */
  async add(section: SectionKind, text: string): Promise<void> {
    await addUnlessThere(this.#open(), () => ({ kind: section }), text);
  }

  /**
   * Call with what any tool is about to do. Throws if it would write a secret into the notes, and gives true if it
   * would delete so much of them that the user must be asked, whatever the permission mode.
   */
  async needsApproval(access: Access): Promise<boolean> {
    if (access.kind !== "edit" || !/\.(md|markdown)$/i.test(access.path)) return false;
    if (access.path !== notesPathOf(this.workspace, this.path())) return false;
    const old = new Set(splitLines(access.before ?? ""));
    const added = splitLines(access.after)
      .filter((line) => !old.has(line))
      .join("\n");
    if ((await maskSecrets(added)) !== added)
      throw new PlainError("That would put a secret in the notes. Say where it is kept instead.");
    this.#expected = access;
    return isLargeDeletion(access.before ?? "", access.after);
  }

  #open(): NotesFile {
    return new NotesFile(this.workspace, this.path());
  }

  #touched(): boolean {
    const setting = this.path();
    if (this.#watched?.setting !== setting) this.#watched = { setting, path: this.#open().path };
    const watched = this.#watched;
    const buffer = this.workspace.editor?.bufferText(watched.path);
    const stat = buffer === undefined ? statSync(watched.path, { throwIfNoEntry: false }) : undefined;
    const last = watched.stamp;
    watched.stamp = buffer ?? `\0${stat?.ino} ${stat?.size} ${stat?.mtimeMs} ${stat?.ctimeMs}`;
    return watched.stamp !== last;
  }

  /** Moves `#seen` on to `text`, and keeps the difference for `news`. */
  async #catchUp(file: NotesFile, text: string): Promise<void> {
    const expected = this.#expected;
    const own = expected?.after === text;
    const [seen, theirs] = [this.#seen, own ? (expected.before ?? "") : text];
    [this.#seen, this.#expected] = [text, undefined];
    if (seen === undefined) {
      if (text.trim() && !(await file.savedBefore(this.seenAt ?? 0))) this.#untold.push(undefined);
    } else if (seen !== theirs && seen !== text) {
      const changes = await describeChanges(seen, await file.outline(theirs));
      if (changes !== "") this.#untold.push(changes);
    }
  }

  async #wrote(file: NotesFile, { before = "", after }: Change): Promise<string> {
    await this.#catchUp(file, before);
    this.#seen = after;
    const tokens = estimateTokens(after) <= this.#budget ? 0 : await openTokens(file, after);
    if (tokens <= this.#budget) return "";
    this.#warnOnce(
      t(
        "{0} has outgrown its share of the context, so the model sees only its newest notes. Shorten or archive it.",
        file.label,
      ),
    );
    return ` The open notes are now about ${tokens} tokens, and a new context gets only ${this.#budget} of them. Shorten or delete stale notes.`;
  }

  /** Notes that cannot be read are no reason to stop the chat. */
  async #orWarn(read: () => Promise<string | undefined>): Promise<string | undefined> {
    try {
      return await read();
    } catch (error) {
      this.#warnOnce(t("The notes were not read. {0}", messageOf(error)));
      return undefined;
    }
  }

  #warnOnce(text: string): void {
    if (!this.#warned.has(text)) this.warn?.(text);
    this.#warned.add(text);
  }
}
