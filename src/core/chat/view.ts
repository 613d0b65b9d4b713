// What a front end sees of a chat. All of it is plain data that can cross to a webview.

import type { Retry } from "../agent/model-caller";
import type { LiveRow, RowBase } from "../agent/rows";
import type { Effort, PermissionMode } from "../base/settings";
import type { Category, Usage } from "../context/usage";
import type {
  ClearingEntry,
  CompactionReport,
  MemoryChanges,
  MemoryItem,
  Trigger,
  UserEntry,
} from "../journal/entries";
import type { ImageType } from "../models/messages";
import type { SandboxStatus } from "../workspace/sandbox/sandbox";

export interface UserRow extends RowBase {
  kind: "user";
  origin: UserEntry["origin"];
  text: string;
  attachments: { label: string; tokens: number }[];
}

export interface ClearingRow
  extends RowBase,
    Pick<ClearingEntry, "results" | "trigger" | "tokensBefore" | "tokensAfter"> {
  kind: "clearing";
}

export interface CardRow extends RowBase {
  kind: "card";
  id: number;
  /** Only a compaction that is `in-force` can be edited, undone, redone or checked. */
  state: "in-force" | "superseded" | "undone";
  trigger: Trigger;
  focus?: string;
  tokensBefore: number;
  tokensAfter: number;
  cost: number;
  separateModel?: string;
  /** Markdown. With a `failure`, this is a fallback, made without a model, and the summary is the previous summary or empty. */
  summary: string;
  failure?: string;
  edited: boolean;
  /** In force: every item now carried. Otherwise: those that this summary added. */
  carried: MemoryItem[];
  changes: MemoryChanges;
  report: CompactionReport;
  /** What a model could tell from this compaction alone, as Markdown. */
  check?: string;
  /** The original messages. */
  covers: { from: number; through: number };
}

export type Row = LiveRow | UserRow | ClearingRow | CardRow;

/** Oldest first. `earlier` is the `before` of the page above, if there is one. */
export interface RowPage {
  rows: Row[];
  earlier?: number;
}

export interface ChatStatus {
  id: string;
  title: string;
  /** `waiting`: the next request does not fit until the summary is done. */
  activity: "idle" | "working" | "waiting" | "asking";
  /** Set while a failed request waits for its next try. */
  retry?: Retry;
  /** What a long wait for the model, or a large call that it is writing, has come to. */
  progress?: string;
  /** When the work under way began, in milliseconds since 1970. */
  startedAt?: number;
  /** Why the latest request has no final answer. `interrupted`: the chat was closed, or its host died. */
  unfinished?: "stopped" | "interrupted" | "failed" | "paused";
  /** How many approvals and questions wait for the user. */
  questions?: number;
  summarising: boolean;
  /** The summary is written, and is applied when the step under way ends. */
  summaryReady?: true;
  model: string;
  effort: Effort | "default";
  mode: PermissionMode;
  /** Missing until it has been checked. */
  sandbox?: SandboxStatus;
  usage: Usage;
  /** US dollars so far. */
  cost: number;
  /** What `cost` leaves out: tokens at an unknown price, and requests that may have used quota. */
  unpricedTokens?: number;
  quotaRequests?: number;
  /** The share of all input that was read from cache, 0 to 1. */
  cacheHitRate: number;
  /** Milliseconds since 1970. */
  cacheWarmUntil: number;
  pins: { id: number; tokens: number }[];
  queue: { id: number; text: string }[];
  jobs: { id: number; command: string }[];
  changedFiles: number;
  /** Another process has this chat open; the text says which. */
  readOnly?: string;
  /** The chat was reopened idle and large. In US dollars: the next request in full, or a summary and then that. */
  resumeOffer?: { tokens: number; fullCost: number; summaryCost: number };
}

export type ChatEvent =
  /** Updates the row with this key, or the one named by `replaces`, in place; otherwise adds it at the end. */
  | { type: "row"; row: Row; replaces?: string }
  /** An older card changed: update it if it is loaded. */
  | { type: "card"; row: CardRow }
  | { type: "remove"; key: string }
  | { type: "append"; key: string; field: "text" | "thinking" | "output"; text: string }
  | { type: "status"; status: ChatStatus }
  /** A rewind changed the transcript: load the rows again. */
  | { type: "reset" }
  /** The memory's items or the pins have changed. */
  | { type: "memory" }
  | { type: "agent"; agent: string; event: ChatEvent };

export type PromptAttachment =
  /** A file or folder, which the chat reads. */
  | { kind: "path"; path: string }
  /** A selection, problems, or piped input. */
  | { kind: "text"; label: string; text: string }
  | { kind: "image"; label: string; mediaType: ImageType; base64: string; width: number; height: number };

export interface Prompt {
  text: string;
  attachments?: PromptAttachment[];
}

export interface CompactionPreview {
  tokensBefore: number;
  /** Expected. */
  tokensAfter: number;
  cost: number;
  stays: { label: string; tokens: number }[];
  goes: { label: string; tokens: number }[];
}

export interface ContextReport {
  largest: { id: number; label: string; category: Category; tokens: number; pinned: boolean; pinnable: boolean }[];
  advice: {
    level: "info" | "warning" | "error";
    text: string;
    action?: "compact" | "clear-output" | "new-chat" | "select-model" | "settings" | "notes";
  }[];
  /** Context size over the whole chat, thinned to a few hundred points. */
  history: { step: number; tokens: number; mark?: "clearing" | "compaction" }[];
}

export interface ChangedFile {
  /** Absolute. */
  path: string;
  /** Relative to the workspace. */
  label: string;
  created: boolean;
}

export interface SlashCommand {
  name: string;
  /** Such as `[focus]`. */
  hint?: string;
  description: string;
}
