import { t } from "@vscode/l10n";
import type { Host, Prompt, TurnEnd } from "../core";
import { Chat, messageOf, parseCommand, storedFolder, withJournal } from "../core";
import { runCommand } from "./commands";
import type { Output } from "./output";
import type { Confirm } from "./rewind";

type Choice = Pick<Parameters<Chat["choose"]>[0], "model" | "mode">;

/** The chat in use, which /clear and /handoff replace. */
export class Session {
  /** Set while a person types the commands. */
  confirm?: Confirm;
  /** A draft from /handoff, which goes ahead of the next prompt. */
  #handoff = "";
  #unsaved: Choice | undefined;
  #stopListening = () => {};

  /** Reopens a stored chat, and shows what was found wrong with it. */
  static async resume(id: string, host: Host, output: Output): Promise<Session> {
    const { lastId, head } = await withJournal(storedFolder(host.home, id), "read", (journal) => ({
      lastId: journal.lastId,
      head: journal.all("chat")[0],
    }));
    const session = new Session(await Chat.open(host, id), host, output);
    const notices = session.chat.rows().rows.filter((row) => row.kind === "notice" && (row.id ?? 0) > lastId);
    if (head && head.workspace !== host.workspace.root) {
      const text = t("This chat was begun in {0}, and now works in {1}.", head.workspace, host.workspace.root);
      notices.push({ kind: "notice", key: "moved", level: "warning", text });
    }
    for (const row of notices) output.event({ type: "row", row });
    return session;
  }

  constructor(
    public chat: Chat,
    readonly host: Host,
    readonly output: Output,
  ) {
    this.#listen();
  }

  /** Runs a prompt or a slash command to its end, and reports how it ended. */
  async submit(prompt: Prompt): Promise<TurnEnd> {
    const end = await this.#run(prompt).catch((error): TurnEnd => ({ kind: "failed", message: messageOf(error) }));
    this.output.turnEnded(end, this.chat.status());
    return end;
  }

  taskOf(agent: string): string {
    const row = this.chat.rows().rows.findLast((row) => row.kind === "tool" && row.agent === agent);
    return row?.kind === "tool" ? row.target : "";
  }

  async startOver(handoff = ""): Promise<void> {
    const { model, mode } = this.chat.status();
    this.#stopListening();
    await this.chat.close();
    this.chat = Chat.create(this.host, "clear");
    this.#handoff = handoff;
    this.#listen();
    await this.prefer({ model, mode });
  }

  /** Holds the chat to this model and mode, also when it is continued. */
  async prefer({ model, mode }: Choice): Promise<void> {
    const status = this.chat.status();
    const differs = (model && model !== status.model) || (mode && mode !== status.mode);
    // A chat leaves no trace until it has a prompt, so a choice that changes nothing yet waits for one.
    this.#unsaved = status.title || differs ? undefined : { model, mode };
    if (!this.#unsaved && (model || mode)) await this.chat.choose({ model, mode });
  }

  async #run(prompt: Prompt): Promise<TurnEnd> {
    const { name } = parseCommand(prompt.text) ?? {};
    const handoff = name ? "" : this.#handoff;
    const sent = await this.chat.send({ ...prompt, text: handoff ? `${handoff}\n\n${prompt.text}` : prompt.text });
    if (handoff) this.#handoff = "";
    if (this.#unsaved) {
      const { model, mode } = this.chat.status();
      await this.prefer({ model: this.#unsaved.model && model, mode: this.#unsaved.mode && mode });
    }
    return "ended" in sent ? sent.ended : runCommand(this, sent.command, sent.argument);
  }

  #listen(): void {
    this.output.opened(this.chat.status());
    this.#stopListening = this.chat.on((event) => this.output.event(event));
  }
}
