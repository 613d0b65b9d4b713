import * as vscode from "vscode";
import { messageOf, PlainError, redactKeys } from "../core";
import { asPlainText } from "./plain-text";

/** The "Carryover" output channel. It is given no message text, and masks any key that a server's error echoes. */
export class Log {
  readonly channel = vscode.window.createOutputChannel("Carryover", { log: true });
  readonly #keys = new Set<string>();

  hide(key: string): void {
    this.#keys.add(key);
  }

  info(line: string): void {
    this.channel.info(this.#masked(line));
  }

  /** Gives the message for the user. An error that was not written for them is logged with its stack. */
  explain(error: unknown): string {
    if (error instanceof Error && !(error instanceof PlainError)) this.channel.error(this.#masked(`${error.stack}`));
    return this.#masked(messageOf(error));
  }

  /** Runs work that has no caller to report to, and shows its failure. */
  async guard(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      void vscode.window.showErrorMessage(asPlainText(this.explain(error)));
    }
  }

  #masked(line: string): string {
    return redactKeys(line, this.#keys);
  }
}
