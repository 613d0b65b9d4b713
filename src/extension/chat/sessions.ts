import * as vscode from "vscode";
import { type Chat, TaskQueue } from "../../core";
import type { Draft } from "../../protocol";
import type { Services } from "../services";
import { Drafts } from "./drafts";
import { isStored, Session, type SessionEvent } from "./session";

/** How often each chat looks for what other windows have done to it. */
const REVIEW_MS = 1000;

/** The window's open chats. One stays open while somebody holds it, it is at work or it has jobs, and is then closed. */
export class Sessions {
  readonly #events = new vscode.EventEmitter<{ session: Session; event: SessionEvent }>();
  readonly on = this.#events.event;
  readonly #holders = new Map<Session, number>();
  /** Opening and closing take turns, so that a chat never finds its own lock in the way. */
  readonly #queue = new TaskQueue();
  readonly #timer = setInterval(() => this.review(), REVIEW_MS);

  readonly drafts: Drafts;

  constructor(private readonly services: Services) {
    this.drafts = new Drafts(services);
  }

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
    return this.#queue.run(async () => this.#hold(this.find(id) ?? (await Session.open(this.services, id))));
  }

  /** Whether a new chat would differ in nothing from `session`, which only one holder has. */
  isBlank(session: Session): boolean {
    return this.#holders.get(session) === 1 && !session.stored && !session.busy;
  }

  draftOf({ id, stored }: Session): Draft {
    if (!stored) this.drafts.adopt(id, (other) => Boolean(this.find(other)) || isStored(this.services.home, other));
    return this.drafts.get(id);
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
      const work = holders === 0 && !session.active ? this.close(session) : session.renew();
      work.catch((error) => this.services.log.explain(error));
    }
  }

  close(session: Session): Promise<void> {
    const open = this.#holders.delete(session);
    return this.#queue.run(async () => (open ? session.close() : undefined));
  }

  async closeAll(): Promise<void> {
    clearInterval(this.#timer);
    this.drafts.flush();
    await Promise.allSettled([this.#queue.drained(), ...this.all().map((session) => session.close())]);
  }

  #hold(session: Session): Session {
    if (!this.#holders.has(session)) session.on((event) => this.#events.fire({ session, event }));
    this.#holders.set(session, (this.#holders.get(session) ?? 0) + 1);
    return session;
  }
}
