import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import type { ChatEvent, ChatStatus, Host } from "../../core";
import { Chat, chatFolder, JOURNAL_FILE, lockChat } from "../../core";
import { needWorkspace, type Services } from "../services";
import { Asks, type PendingAsk } from "./asks";

export type SessionEvent = ChatEvent | { type: "asks"; added?: PendingAsk } | { type: "finished" };

/** One open chat with its unanswered questions. It lives on when the view that shows it is hidden or rebuilt. */
export class Session {
  readonly #events = new vscode.EventEmitter<SessionEvent>();
  readonly on = this.#events.event;
  chat!: Chat;
  asks!: Asks;
  /** The latest that the chat has reported. */
  status!: ChatStatus;
  #host!: Host;
  #unsubscribe = () => {};
  #reopening: Promise<void> | undefined;

  private constructor(private readonly services: Services) {}

  static create(services: Services, source?: "clear"): Session {
    const session = new Session(services);
    session.#adopt(Chat.create(session.#newHost(), source));
    return session;
  }

  static async open(services: Services, id: string): Promise<Session> {
    const session = new Session(services);
    session.#adopt(await Chat.open(session.#newHost(), id));
    return session;
  }

  get id(): string {
    return this.chat.id;
  }

  get busy(): boolean {
    return this.status.activity !== "idle" || this.status.summarising;
  }

  /** Closing it now would end something. */
  get active(): boolean {
    return this.busy || this.status.jobs.length > 0;
  }

  /** Whether anything has happened in the chat yet. */
  get stored(): boolean {
    return isStored(this.services.home, this.id);
  }

  /** Opens the chat anew if another process has let go of it, or if the workspace's folders have changed. */
  async renew(): Promise<void> {
    if (this.#reopening || this.busy || !this.services.workspace) return;
    const moved = this.#host.workspace !== this.services.workspace && this.status.jobs.length === 0;
    if (!(this.status.readOnly ? this.stored && this.#released() : moved)) return;
    this.#reopening = this.#reopen();
    await this.#reopening.finally(() => {
      this.#reopening = undefined;
    });
  }

  async close(): Promise<void> {
    await this.#reopening?.catch(() => {});
    this.#unsubscribe();
    await this.chat.close();
  }

  #released(): boolean {
    const lock = lockChat(chatFolder(this.services.home, this.id));
    if ("release" in lock) lock.release();
    return "release" in lock;
  }

  async #reopen(): Promise<void> {
    this.#unsubscribe();
    await this.chat.close();
    this.#adopt(this.stored ? await Chat.open(this.#newHost(), this.id) : Chat.create(this.#newHost()));
    this.#events.fire({ type: "reset" });
  }

  #adopt(chat: Chat): void {
    [this.chat, this.status] = [chat, chat.status()];
    this.#unsubscribe = chat.on((event) => {
      const before = this.status.activity;
      if (event.type === "status") this.status = event.status;
      this.#events.fire(event);
      if (before !== "idle" && this.status.activity === "idle") this.#events.fire({ type: "finished" });
    });
    void chat.refresh();
  }

  #newHost(): Host {
    const { home, endpoint, settings, log } = this.services;
    const workspace = needWorkspace(this.services);
    this.asks = new Asks(workspace, (added) => this.#events.fire({ type: "asks", added }));
    this.#host = {
      home,
      workspace,
      models: endpoint.models,
      keys: () => endpoint.keys(),
      settings: () => settings.get(),
      saveSetting: (key, value) => settings.save(key, value),
      autocompact: { environment: process.env.CARRYOVER_AUTOCOMPACT },
      trusted: () => vscode.workspace.isTrusted,
      ask: (ask, signal) => this.asks.ask(ask, signal),
      log: (line) => log.info(line),
    };
    return this.#host;
  }
}

export const isStored = (home: string, id: string): boolean => existsSync(join(chatFolder(home, id), JOURNAL_FILE));
