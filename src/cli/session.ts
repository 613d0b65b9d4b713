import { Chat } from "../core/chat/chat";
import type { Host } from "../core/chat/host";
import { parseCommand } from "../core/chat/slash-commands";
import type { Prompt, TurnEnd } from "../core/chat/view";
import { messageOf } from "../core/errors";
import { isOwnCommand, runCommand } from "./commands";
import type { Output } from "./output";

/** The chat in use, which /clear and /handoff replace. */
export class Session {
  /** A draft from /handoff, which goes ahead of the next prompt. */
  #handoff = "";
  #stopListening = () => {};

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

  async startOver(handoff = ""): Promise<void> {
    const { model, mode } = this.chat.status();
    this.#stopListening();
    await this.chat.close();
    this.chat = Chat.create(this.host, "clear");
    this.#handoff = handoff;
    this.#listen();
    await this.prefer({ model, mode });
  }

  /** Stores a choice only where the chat would not follow it anyway. */
  async prefer({ model, mode }: Pick<Parameters<Chat["choose"]>[0], "model" | "mode">): Promise<void> {
    const status = this.chat.status();
    if (model && model !== status.model) await this.chat.choose({ model });
    if (mode && mode !== status.mode) await this.chat.choose({ mode });
  }

  async #run(prompt: Prompt): Promise<TurnEnd> {
    const { name = "", argument = "" } = parseCommand(prompt.text) ?? {};
    if (isOwnCommand(name)) return runCommand(this, name, argument);
    const handoff = name ? "" : this.#handoff;
    const sent = await this.chat.send({ ...prompt, text: handoff ? `${handoff}\n\n${prompt.text}` : prompt.text });
    if (handoff) this.#handoff = "";
    return "ended" in sent ? sent.ended : runCommand(this, sent.command, sent.argument);
  }

  #listen(): void {
    this.output.opened(this.chat.status());
    this.#stopListening = this.chat.on((event) => this.output.event(event));
  }
}
