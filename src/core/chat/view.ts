// What a front end sees of a chat. All of it is plain data that can cross to a webview.

import type { Effort, PermissionMode } from "../base/settings";
import type { Category, Usage } from "../context/usage";
import type {
  CarriedItem,
  CheckEntry,
  ClearingEntry,
  CompactionReport,
  NoticeEntry,
  ResultEntry,
  Trigger,
  UserEntry,
} from "../journal/entries";
import type { ImageType } from "../models/messages";

/** `key` is unique and steady. `id` is the journal entry, which a row still being written does not have. */
interface RowBase {
  key: string;
  id?: number;
}

export interface UserRow extends RowBase {
  kind: "user";
  origin: UserEntry["origin"];
  text: string;
  attachments: { label: string; tokens: number }[];
}

export interface AssistantRow extends RowBase {
  kind: "assistant";
  text: string;
  thinking: string;
}

export interface ToolRow extends RowBase {
  kind: "tool";
  tool: string;
  target: string;
  state: "running" | ResultEntry["outcome"];
  /** `clipped`: there is more than this, which `Chat.textOf` gives. */
  output: string;
  clipped?: boolean;
  /** The file that was read or changed, as an absolute path. */
  path?: string;
  changed?: boolean;
  exitCode?: number;
  /** The subagent whose transcript belongs under this row. */
  agent?: string;
}

export interface ClearingRow
  extends RowBase,
    Pick<ClearingEntry, "results" | "trigger" | "tokensBefore" | "tokensAfter"> {
  kind: "clearing";
}

/** A summary that is being written. It ends as a card, or as a notice if it fails or is cancelled. */
export interface SummarisingRow extends RowBase {
  kind: "summarising";
  trigger: Trigger;
  tokensBefore: number;
  text: string;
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
  /** Markdown. With a `failure`, the history was folded without a model, and this is the previous summary or empty. */
  summary: string;
  failure?: string;
  edited: boolean;
  /** In force: every item now carried. Otherwise: those that this summary added. */
  carried: CarriedItem[];
  report: CompactionReport;
  check?: Omit<CheckEntry, "type" | "target">;
  /** The original messages. */
  covers: { from: number; through: number };
}

export interface NoticeRow extends RowBase, Omit<NoticeEntry, "type"> {
  kind: "notice";
}

export type Row = UserRow | AssistantRow | ToolRow | ClearingRow | SummarisingRow | CardRow | NoticeRow;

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
  retry?: string;
  summarising: boolean;
  model: string;
  effort: Effort | "default";
  mode: PermissionMode;
  usage: Usage;
  /** US dollars so far. */
  cost: number;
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

/** `paused`: a valve closed. `message` is also the last notice in the transcript. */
export type TurnEnd = { kind: "done" | "stopped" } | { kind: "paused" | "failed"; message: string };

export interface CompactOptions {
  focus?: string;
  /** "Summarise from here": this entry and all after it. */
  from?: number;
  /** "Summarise up to here": all before this entry. */
  upTo?: number;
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
  largest: { id: number; label: string; category: Category; tokens: number; pinned: boolean }[];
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

export interface RewindOptions {
  conversation: boolean;
  code: boolean;
  overwrite?: boolean;
}

/** With `conflicts`, files that the user has changed since, nothing was done: ask, then repeat with `overwrite`. */
export type RestoreResult = { conflicts: string[] } | { restored: string[]; prompt?: string };

export interface SlashCommand {
  name: string;
  /** Such as `[focus]`. */
  hint?: string;
  description: string;
}
