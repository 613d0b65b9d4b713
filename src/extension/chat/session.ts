import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChatEvent, ChatStatus, Host } from "../../core";
import { Chat, chatFolder, holderOf, JOURNAL_FILE, PlainError, personalFolders, TaskQueue } from "../../core";
import { needWorkspace, type Services } from "../services";
import { Asks, type PendingAsk } from "./asks";

export type SessionEvent = ChatEvent | { type: "asks"; added?: PendingAsk } | { type: "finished" };

const RECLAIM_MS = 5000;
const TAKE_OVER_MS = 20_000;
const OPENED_AT = new Date().toLocaleTimeString(vscode.env.language, { timeStyle: "short" });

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
  readonly #changes = new TaskQueue();
  #changing = 0;
  /** Set while the chat is another process's: how it stood when it was last read. */
  #followed: string | undefined;
  #reclaimUntil = 0;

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

  /** Who else has the chat open. */
  holder(): string | undefined {
    return this.status.readOnly ? holderOf(this.#folder) : undefined;
  }

  /** For a chat that this window had before a reload: the window's earlier process may not have ended yet. */
  reclaim(): void {
    this.#reclaimUntil = Date.now() + RECLAIM_MS;
  }

  /** Keeps up with other windows, and with the workspace's folders. */
  async renew(): Promise<void> {
    if (this.#changing || !this.services.workspace) return;
    if (this.status.readOnly) {
      if (this.#followed === undefined) return;
      if (Date.now() < this.#reclaimUntil && !this.holder()) await this.#change(() => this.#reopen("write"));
      else if (this.#followed !== this.#version()) await this.#change(() => this.#reopen("follow"));
    } else if (existsSync(this.#request)) await this.#change(() => this.#reopen("follow"));
    else if (this.#host.workspace !== this.services.workspace && !this.active)
      await this.#change(() => this.#reopen("write"));
  }

  /** Asks the window that has the chat to let go of it, and opens it for writing. */
  takeOver(): Promise<void> {
    return this.#change(async () => {
      try {
        if (this.holder()) writeFileSync(this.#request, "");
        for (const until = Date.now() + TAKE_OVER_MS; this.holder(); await sleep(100))
          if (Date.now() > until)
            throw new PlainError(t("The chat is still open in {0}. Close it there.", `${this.holder()}`));
      } finally {
        rmSync(this.#request, { force: true });
      }
      await this.#reopen("write");
    });
  }

  async close(): Promise<void> {
    await this.#changes.drained();
    this.#unsubscribe();
    await this.chat.close();
  }

  get #folder(): string {
    return chatFolder(this.services.home, this.id);
  }

  /** While this file exists, another window wants the chat. */
  get #request(): string {
    return join(this.#folder, "take-over");
  }

  #version(): string {
    return `${statSync(join(this.#folder, JOURNAL_FILE), { throwIfNoEntry: false })?.size} ${holderOf(this.#folder)}`;
  }

  async #change(work: () => Promise<void>): Promise<void> {
    this.#changing++;
    await this.#changes.run(work).finally(() => this.#changing--);
  }

  async #reopen(how: "write" | "follow"): Promise<void> {
    const shown = this.status.readOnly && how === "follow" ? this.chat.rows().rows.at(-1)?.key : undefined;
    this.#unsubscribe();
    await this.chat.close();
    const [version, holder] = [this.#version(), holderOf(this.#folder)];
    const reason = holder
      ? t("This chat is open in {0}, so it is read-only here.", holder)
      : t("This chat was open elsewhere. Take it over to go on here.");
    const options = how === "follow" ? { readOnly: reason } : {};
    this.#adopt(this.stored ? await Chat.open(this.#newHost(), this.id, options) : Chat.create(this.#newHost()));
    if (how === "follow") this.#followed = version;
    // New rows are added to those on show, so that a reader keeps their place.
    const { rows } = this.chat.rows();
    const last = rows.findIndex(({ key }) => key === shown);
    if (last < 0) return this.#events.fire({ type: "reset" });
    for (const row of rows.slice(last + 1)) this.#events.fire({ type: "row", row });
    this.#events.fire({ type: "status", status: this.status });
  }

  #adopt(chat: Chat): void {
    [this.chat, this.status] = [chat, chat.status()];
    this.#followed = this.holder() && "";
    // A window that asked for the chat and then died must not cost this one the chat.
    if (!this.status.readOnly && this.stored) rmSync(this.#request, { force: true });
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
      name: t("the window “{0}” (since {1})", vscode.workspace.name ?? "", OPENED_AT),
      workspace,
      personal: personalFolders(),
      openUrl: (url) => void vscode.env.openExternal(vscode.Uri.parse(url, true)),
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
