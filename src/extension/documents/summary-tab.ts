import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../core";
import type { App } from "../app";
import { asPlainText } from "../plain-text";

/** Kept in the workspace's state, as unsaved typing outlives a reload. */
interface Opened {
  path: string;
  /** The text that the typing started from. A save applies only what differs from it. */
  base: string;
  /** What was last saved, if it could not be applied. */
  refused?: string;
}

const STATE_KEY = "summaryTabs";
const MAX_REMEMBERED = 20;

/** A summary in an editor tab. The chat may go on, and change that summary, while the tab is open. */
export class SummaryTab {
  constructor(
    private readonly app: App,
    private readonly uri: vscode.Uri,
    private readonly chatId: string,
    private readonly card: number,
  ) {}

  /** A tab keeps text that was refused, and its last text once the summary is no longer in force. */
  async text(): Promise<string> {
    const opened = this.#opened();
    if (opened?.refused !== undefined && this.#tab()) return opened.refused;
    try {
      return await this.app.sessions.borrow(this.chatId, (chat) => chat.memory.summaryText(this.card));
    } catch (error) {
      if (!opened) throw error;
      return opened.base;
    }
  }

  async load(): Promise<string> {
    const text = await this.text();
    if (!this.#tab()?.isDirty && text !== this.#opened()?.refused) this.#remember({ base: text });
    return text;
  }

  /** Never fails, as VS Code would bury the reason in an error about file permissions. */
  async save(text: string): Promise<void> {
    const base = this.#opened()?.base ?? (await this.text());
    try {
      await this.app.sessions.borrow(this.chatId, (chat) => chat.memory.editSummary(this.card, text, base));
      this.#remember({ base: text });
    } catch (error) {
      this.#remember({ base, refused: text });
      void offerCopy(text, messageOf(error));
    }
  }

  #tab(): vscode.Tab | undefined {
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .find(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === this.uri.toString());
  }

  #all(): Opened[] {
    return this.app.context.workspaceState.get(STATE_KEY, []);
  }

  #opened(): Opened | undefined {
    return this.#all().find(({ path }) => path === this.uri.path);
  }

  #remember(texts: Omit<Opened, "path">): void {
    const { path } = this.uri;
    const others = this.#all().filter((other) => other.path !== path);
    void this.app.context.workspaceState.update(STATE_KEY, [...others, { path, ...texts }].slice(-MAX_REMEMBERED));
  }
}

/** The save may have been on the way to closing the tab. */
async function offerCopy(content: string, reason: string): Promise<void> {
  const message = asPlainText(t("Your edit of the summary was not applied. {0}", reason));
  if (!(await vscode.window.showErrorMessage(message, t("Open a Copy of My Text")))) return;
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "markdown", content }));
}
