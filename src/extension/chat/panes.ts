import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { CHAT_TAB, CHAT_VIEW } from "../ids";
import type { Services } from "../services";
import type { Handlers } from "./calls";
import { Pane, type PaneOwner } from "./pane";
import { isStored, type Session } from "./session";
import type { Sessions } from "./sessions";

const LAST_CHAT = "chat";
const MAX_TAB_CHARACTERS = 30;

/** The side bar's pane and the editor tabs, and which of them the user is in. */
export class Panes {
  readonly #changes = new vscode.EventEmitter<void>();
  /** The current pane, its chat, that chat's status or what is visible has changed. */
  readonly onDidChange = this.#changes.event;
  readonly sidebar: Pane;
  /** The one that commands act on and the status bar shows. */
  current: Pane;
  view: vscode.WebviewView | undefined;
  readonly #tabs = new Map<Pane, vscode.WebviewPanel>();
  readonly #owner: PaneOwner;

  constructor(
    private readonly services: Services,
    private readonly sessions: Sessions,
    handlers: (pane: Pane) => Handlers,
  ) {
    this.#owner = {
      services,
      sessions,
      handlers,
      changed: (pane) => this.#changed(pane),
      focused: (pane) => this.#focus(pane),
      reveal: async (pane) => {
        this.#focus(pane);
        if (pane === this.sidebar) await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`);
        else this.#tabs.get(pane)?.reveal();
      },
    };
    this.sidebar = this.current = new Pane(this.#owner);
  }

  showing(session: Session): Pane | undefined {
    return this.#all().find((pane) => pane.session === session);
  }

  refresh(): void {
    for (const pane of this.#all()) void pane.refreshConnection();
  }

  restoreSidebar(): Promise<void> {
    return this.#restore(this.sidebar, this.services.context.workspaceState.get(LAST_CHAT));
  }

  attachView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidChangeVisibility(() => this.#changes.fire());
    view.onDidDispose(() => {
      this.view = undefined;
    });
    this.sidebar.attach(view);
  }

  /** A new tab, which shows nothing until it is given a chat. */
  openTab(): Pane {
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    const pane = this.#addTab(
      vscode.window.createWebviewPanel(CHAT_TAB, "Carryover", vscode.ViewColumn.Active, options),
    );
    this.#focus(pane);
    return pane;
  }

  /** `state` is what the page saved before the reload. */
  restoreTab(panel: vscode.WebviewPanel, state: unknown): Promise<void> {
    return this.#restore(this.#addTab(panel), (state as { chatId?: unknown } | undefined)?.chatId);
  }

  /** Brings a chat to the front where it is already shown, and otherwise opens it in `pane`. */
  async showChat(id: string, pane = this.sidebar): Promise<void> {
    const open = this.sessions.find(id);
    const shownIn = open && this.showing(open);
    if (!shownIn) pane.show(await this.sessions.open(id));
    await (shownIn ?? pane).reveal();
  }

  #all(): Pane[] {
    return [this.sidebar, ...this.#tabs.keys()];
  }

  async #restore(pane: Pane, id: unknown): Promise<void> {
    const { log, home, workspace } = this.services;
    if (!workspace) return;
    await log.guard(async () => {
      if (typeof id === "string" && isStored(home, id)) pane.show(await this.sessions.open(id));
      pane.session?.reclaim();
    });
    await log.guard(() => pane.need());
  }

  #addTab(panel: vscode.WebviewPanel): Pane {
    const pane = new Pane(this.#owner);
    this.#tabs.set(pane, panel);
    panel.iconPath = vscode.Uri.joinPath(this.services.context.extensionUri, "media", "icon.png");
    pane.attach(panel);
    panel.onDidChangeViewState(() => (panel.active ? this.#focus(pane) : this.#changes.fire()));
    panel.onDidDispose(() => {
      this.#tabs.delete(pane);
      if (this.current === pane) this.#focus(this.sidebar);
      pane.show(undefined);
    });
    if (panel.active) this.#focus(pane);
    return pane;
  }

  #focus(pane: Pane): void {
    this.current = pane;
    this.#changes.fire();
  }

  #changed(pane: Pane): void {
    const { workspaceState } = this.services.context;
    const title = pane.status?.title ?? "";
    const panel = this.#tabs.get(pane);
    if (panel) panel.title = tabTitle(title);
    if (pane === this.sidebar) {
      if (this.view) this.view.description = title;
      if (pane.session && workspaceState.get(LAST_CHAT) !== pane.session.id)
        void workspaceState.update(LAST_CHAT, pane.session.id);
    }
    this.#changes.fire();
  }
}

function tabTitle(title: string): string {
  const characters = [...title];
  if (characters.length <= MAX_TAB_CHARACTERS) return title || t("New chat");
  return `${characters.slice(0, MAX_TAB_CHARACTERS - 1).join("")}…`;
}
