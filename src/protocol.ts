// Messages between the extension host and the chat webview: one snapshot, then changes.
import type {
  Answer,
  Ask,
  ChangedFile,
  ChatEvent,
  ChatStatus,
  CompactionPreview,
  CompactOptions,
  ContextReport,
  Effort,
  LineDiff,
  MemoryItem,
  MemoryKind,
  NoticeAction,
  PermissionMode,
  Prompt,
  PromptAttachment,
  RowPage,
  SetupItem,
  SlashCommand,
} from "./core/view";

/** A proposed edit crosses as its diff, not as two whole files. */
export type ShownAsk = { id: number } & (
  | Exclude<Ask, { kind: "edit" }>
  | { kind: "edit"; path: string; label: string; diff: LineDiff; creates: boolean; reason?: string; agent?: string }
);

export type Connection =
  | {
      state: "ready" /** The name that the server gives the model, such as that of a scripted one. */;
      modelName?: string;
    }
  | { state: "no-key" | "no-folder" | "untrusted" };

export interface Snapshot extends RowPage {
  /** Missing until there is a folder to work in. */
  status?: ChatStatus;
  asks: ShownAsk[];
  connection: Connection;
  draft?: Draft;
}

/** What has been typed and attached in a chat, and not sent. */
export interface Draft {
  text: string;
  attachments: PricedAttachment[];
}

export interface PricedAttachment {
  attachment: PromptAttachment;
  label: string;
  tokens: number;
}

export interface MemoryInForce {
  items: MemoryItem[];
  pins: { id: number; excerpt: string; tokens: number }[];
}

/** What the webview can ask of the host. A call that fails rejects with a message for the user. */
export interface HostApi {
  /** Settles once the prompt is accepted, not when the turn ends. False for a command, which leaves the attachments. */
  send(prompt: Prompt): boolean;
  /** Rewinds the conversation to before entry `id`, and sends `text` in its place. */
  resend(id: number, text: string): void;
  /** What `change` leaves out stays as it is. */
  saveDraft(chatId: string, change: Partial<Draft>): void;
  stop(): void;
  unqueue(id: number): void;
  answer(askId: number, answer: Answer): void;
  /** The reason typed so far, which a rejection from the diff editor starts from. */
  draftReason(askId: number, reason: string): void;
  /** Shows the proposed edit in the diff editor. */
  reviewEdit(askId: number): void;
  noticeAction(action: NoticeAction, focus?: string): void;
  adviceAction(action: NonNullable<ContextReport["advice"][number]["action"]>): void;
  openFolder(): void;
  manageTrust(): void;

  earlierRows(before: number): RowPage;
  agentRows(agent: string, before?: number): RowPage & { status: ChatStatus };
  /** `path` as the model wrote it, perhaps relative, perhaps with `:line`. */
  openPath(path: string): void;
  /** The longest of these that names a file. */
  existingPath(candidates: string[]): string | undefined;
  /** Opens an http(s) link, after VS Code's own confirmation. */
  openLink(url: string): void;
  openOutput(id: number, agent?: string): void;
  copy(text: string): void;

  setMode(mode: PermissionMode): void;
  setEffort(effort: Effort | "default"): void;
  selectModel(): void;
  connectModel(): void;
  slashCommands(): SlashCommand[];
  setupReport(): SetupItem[];
  /** Fuzzy, best first, relative to the workspace. Folders end in a slash. */
  findPaths(query: string): string[];
  price(attachment: PromptAttachment): PricedAttachment;
  problems(): PricedAttachment;

  previewCompaction(options: CompactOptions): CompactionPreview | undefined;
  compact(options: CompactOptions): void;
  cancelCompaction(): void;
  /** Opens the summary in an editor tab; saving it applies the edit. */
  editSummary(id: number): void;
  undoCompaction(id: number): void;
  redoCompaction(id: number, focus: string): void;
  checkSummary(id: number): void;
  memory(): MemoryInForce;
  addItem(kind: MemoryKind, text: string): void;
  rewordItem(itemId: string, text: string): void;
  retire(itemId: string): void;
  saveToNotes(itemId: string): void;
  pin(id: number, pinned: boolean): void;
  resume(how: "summary" | "full"): void;
  contextReport(): ContextReport;
  showRequest(): void;
  /** Offers the ways back to the prompt `id`; without one, first asks which prompt. */
  rewind(id?: number): void;

  changedFiles(): ChangedFile[];
  openDiff(path: string): void;
  revertFile(path: string): void;
  stopJob(id: number): void;
  /** Its latest output. */
  jobOutput(id: number): string;
  stopAgent(agent: string): void;
  /** Makes a read-only chat this window's. */
  takeOver(): void;
}

export type HostMethod = keyof HostApi;

export type ToHost =
  | { type: "ready" }
  /** The user is in this chat: commands and the status bar follow it. */
  | { type: "focus" }
  | { type: "call"; id: number; method: HostMethod; args: unknown[] };

export type ToWebview =
  | { type: "snapshot"; snapshot: Snapshot }
  /** In order, batched to about one message a frame. */
  | { type: "events"; events: ChatEvent[] }
  | { type: "asks"; asks: ShownAsk[] }
  | { type: "connection"; connection: Connection }
  | { type: "reply"; id: number; value?: unknown; error?: string }
  /** Adds to the draft: a selection, a prompt handed back, a hand-off. Also focuses the box. */
  | { type: "compose"; text?: string; attachments?: PricedAttachment[] }
  | { type: "show"; panel: "context" | "memory" | "setup" | "preview" | "changes" };
