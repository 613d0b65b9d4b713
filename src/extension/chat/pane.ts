import * as vscode from "vscode";
import type { ChatStatus, Prompt } from "../../core";
import type { Connection, ToWebview } from "../../protocol";
import { priced } from "../actions/attach";
import { needWorkspace, type Services } from "../services";
import { dispatch, type Handlers, readMessage } from "./calls";
import { EventBatch } from "./event-batch";
import { loadPage } from "./page";
import type { Session, SessionEvent } from "./session";
import type { Sessions } from "./sessions";

export interface PaneOwner {
  services: Services;
  sessions: Sessions;
  handlers(pane: Pane): Handlers;
  /** Its chat or that chat's status has changed. */
  changed(pane: Pane): void;
  focused(pane: Pane): void;
  reveal(pane: Pane): Thenable<unknown>;
}

/** A place that shows one chat at a time: the side bar's view, or an editor tab. It sends a snapshot, then changes. */
export class Pane {
  session: Session | undefined;
  /** The side bar has none until it is first shown. */
  surface: vscode.WebviewView | vscode.WebviewPanel | undefined;
  #listening = false;
  /** Messages for a page that has not loaded yet. */
  #waiting: ToWebview[] = [];
  #subscription: vscode.Disposable | undefined;
  #described: { model: string; name?: string } | undefined;
  readonly #batch = new EventBatch((events) => this.#post({ type: "events", events }));

  constructor(private readonly owner: PaneOwner) {}

  get status(): ChatStatus | undefined {
    return this.session?.status;
  }

  get visible(): boolean {
    return this.surface?.visible ?? false;
  }

  /** The pane's chat; a PlainError while no folder is open. */
  need(): Session {
    needWorkspace(this.owner.services);
    return this.session ?? this.showNew();
  }

  reveal(): Thenable<unknown> {
    return this.owner.reveal(this);
  }

  attach(surface: vscode.WebviewView | vscode.WebviewPanel): void {
    [this.surface, this.#listening] = [surface, false];
    const handlers = this.owner.handlers(this);
    const messages = surface.webview.onDidReceiveMessage((message) => this.#receive(handlers, message));
    surface.onDidDispose(() => {
      messages.dispose();
      if (this.surface === surface) [this.surface, this.#listening] = [undefined, false];
    });
    loadPage(surface.webview, this.owner.services.context.extensionUri, "reveal" in surface ? "editor" : "sidebar");
    this.owner.changed(this);
  }

  showNew(source?: "clear"): Session {
    if (this.session && this.owner.sessions.isBlank(this.session)) return this.session;
    const session = this.owner.sessions.create(source);
    this.show(session);
    return session;
  }

  /** Takes over the caller's hold on `session`, and lets go of the chat that it showed. */
  show(session: Session | undefined): void {
    const previous = this.session;
    this.#subscription?.dispose();
    this.session = session;
    this.#subscription = session?.on((event) => this.#relay(event));
    if (previous) this.owner.sessions.release(previous);
    this.#snapshot();
  }

  /** Shows the pane, and gives its page a message as soon as it can take one. */
  async tell(message: Extract<ToWebview, { type: "compose" | "show" }>): Promise<void> {
    await this.reveal();
    if (this.#listening) this.#post(message);
    else this.#waiting.push(message);
  }

  /** Returns a message to the draft, with its attachments. */
  async handBack({ text, attachments = [] }: Prompt): Promise<void> {
    const all = await Promise.all(attachments.map((attachment) => priced(this.owner.services, attachment)));
    await this.tell({ type: "compose", text, attachments: all });
  }

  /** Tells the page whether it can send, and then what the server calls the model. */
  async refreshConnection(): Promise<void> {
    const model = this.status?.model;
    const described = model === undefined ? undefined : ({ model } as { model: string; name?: string });
    this.#described = described;
    if (described && this.connection().state === "ready") {
      const info = await this.owner.services.endpoint.models.describe(described.model).catch(() => undefined);
      described.name = info?.name;
    }
    this.#post({ type: "connection", connection: this.connection() });
  }

  connection(): Connection {
    const { workspace, endpoint, settings } = this.owner.services;
    if (!workspace) return { state: "no-folder" };
    if (endpoint.needsKey(this.status?.model ?? settings.get().model)) return { state: "no-key" };
    return vscode.workspace.isTrusted ? { state: "ready", modelName: this.#described?.name } : { state: "untrusted" };
  }

  #snapshot(): void {
    this.#batch.drop();
    const { session } = this;
    if (this.#listening) {
      const shown = session ? { ...session.chat.rows(), status: session.chat.status() } : { rows: [] };
      const asks = session?.asks.shown() ?? [];
      const draft = session && this.owner.sessions.draftOf(session);
      this.#post({ type: "snapshot", snapshot: { ...shown, asks, draft, connection: this.connection() } });
    }
    this.#noteStatus();
  }

  #noteStatus(): void {
    if (this.#described?.model !== this.status?.model) void this.refreshConnection();
    this.owner.changed(this);
  }

  #relay(event: SessionEvent): void {
    if (event.type === "reset") this.#snapshot();
    else if (event.type === "asks") {
      this.#batch.flush();
      this.#post({ type: "asks", asks: this.session?.asks.shown() ?? [] });
    } else if (event.type !== "finished" && this.#listening) this.#batch.add(event);
    if (event.type === "status") this.#noteStatus();
  }

  async #receive(handlers: Handlers, received: unknown): Promise<void> {
    const { log } = this.owner.services;
    const message = readMessage(received);
    if (!message) return log.info("Ignored a malformed message from the chat view");
    if (message.type === "focus") return this.owner.focused(this);
    if (message.type !== "call") {
      this.#listening = true;
      await log.guard(() => this.#snapshot());
      for (const waiting of this.#waiting.splice(0)) this.#post(waiting);
      return;
    }
    const outcome = await dispatch(handlers, message.method, message.args).then(
      (value) => ({ value }),
      (error) => ({ error: log.explain(error) }),
    );
    this.#batch.flush();
    this.#post({ type: "reply", id: message.id, ...outcome });
  }

  #post(message: ToWebview): void {
    if (this.#listening) void this.surface?.webview.postMessage(message);
  }
}
