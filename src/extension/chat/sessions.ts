import * as vscode from "vscode";
import type { Chat } from "../../core";
import type { Services } from "../services";
import { Session, type SessionEvent } from "./session";

/** How often a chat that another process has open is tried again. */
const REVIEW_MS = 2000;

/** The window's open chats. One stays open while somebody holds it or it is at work, and is then closed. */
export class Sessions {
  readonly #events = new vscode.EventEmitter<{ session: Session; event: SessionEvent }>();
  readonly on = this.#events.event;
  readonly #holders = new Map<Session, number>();
  /** Opening and closing take turns, so that a chat never finds its own lock in the way. */
  #turn: Promise<unknown> = Promise.resolve();
  readonly #timer = setInterval(() => this.review(), REVIEW_MS);

  constructor(private readonly services: Services) {}

  all(): Session[] {
    return [...this.#holders.keys()];
  }

  find(id: string): Session | undefined {
    return this.all().find((session) => session.id === id);
  }

  /** A new chat, held until `release`. */
  create(source?: "clear"): Session {
    return this.#hold(Session.create(this.services, source));
  }

  /** A stored or open chat, held until `release`. */
  open(id: string): Promise<Session> {
    return this.#inTurn(async () => this.#hold(this.find(id) ?? (await Session.open(this.services, id))));
  }

  release(session: Session): void {
    const holders = this.#holders.get(session);
    if (holders) this.#holders.set(session, holders - 1);
    this.review();
  }

  async borrow<Result>(id: string, use: (chat: Chat) => Result): Promise<Awaited<Result>> {
    const session = await this.open(id);
    try {
      return await use(session.chat);
    } finally {
      this.release(session);
    }
  }

  /** After the settings or the connection have changed. */
  refresh(): void {
    for (const { chat } of this.all()) void chat.refresh();
  }

  review(): void {
    for (const [session, holders] of this.#holders) {
      const work = holders === 0 && !session.busy ? this.close(session) : session.renew();
      work.catch((error) => this.services.log.explain(error));
    }
  }

  close(session: Session): Promise<void> {
    const open = this.#holders.delete(session);
    return this.#inTurn(async () => (open ? session.close() : undefined));
  }

  async closeAll(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.allSettled([this.#turn, ...this.all().map((session) => session.close())]);
  }

  #hold(session: Session): Session {
    if (!this.#holders.has(session)) session.on((event) => this.#events.fire({ session, event }));
    this.#holders.set(session, (this.#holders.get(session) ?? 0) + 1);
    return session;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}
