import type { Effort, PermissionMode } from "../base/settings";
import type { Bill, ImageType, MediaType, ReplyBlock, ToolSpec } from "../models/messages";

/** Raised whenever an older version could misread a journal. */
export const FORMAT = 1;

/** The SHA-256 name of a file in the chat's `blobs` folder. */
export type BlobRef = string;

/** Running totals, stored with each bill so that opening a chat need not add up its whole history. */
export interface Tally {
  cost: number;
  /** All input tokens, cached or not. */
  input: number;
  cacheRead: number;
  /** When the server's cache of this chat expires, in milliseconds since 1970. 0 if it has none. */
  warmUntil: number;
}

export type Attachment =
  | { kind: "text"; label: string; text: string /** The whole of it, when `text` was cut. */; full?: BlobRef }
  | { kind: "image"; label: string; mediaType: ImageType; blob: BlobRef; bytes: number; tokens: number };

export interface ChatEntry {
  type: "chat";
  format: number;
  workspace: string;
  /** Fixed for the chat's life: changing either would cost the cache and all thinking. */
  system: string;
  tools: ToolSpec[];
}

/** The user's own words, and nothing else, so that they can be carried word for word. */
export interface UserEntry {
  type: "user";
  origin: "prompt" | "steer" | "answer" | "refusal";
  text: string;
  /** What the model got instead, when `text` alone would not fit the window. */
  sent?: string;
  attachments?: Attachment[];
  /** The `queued` entry that this delivers. */
  queued?: number;
}

export interface AssistantEntry {
  type: "assistant";
  content: ReplyBlock[];
  /** The chat's model at the time. `bill` names the one that answered. */
  model: string;
  /** The last entry when the request was sent. */
  after: number;
  bill: Bill;
  tally: Tally;
  /** Our uncalibrated estimate of the request that `bill` counted. */
  estimate: number;
}

/** What a tool did, for the ledger. Paths are absolute. */
export interface Facts {
  read?: string;
  changed?: string;
  command?: { line: string; exitCode: number };
  skill?: string;
  /** The name of the subagent's folder under `agents`. */
  agent?: string;
}

/** An image or a PDF in a tool's result. */
export interface StoredMedia {
  label: string;
  mediaType: MediaType;
  blob: BlobRef;
  bytes: number;
  tokens: number;
}

export interface ResultEntry {
  type: "result";
  callId: string;
  tool: string;
  /** The path, command or query, in one line. */
  target: string;
  /** As sent to the model. */
  text: string;
  /** The whole output, when `text` leaves some of it out. */
  full?: BlobRef;
  media?: StoredMedia[];
  outcome: "done" | "failed" | "refused" | "interrupted";
  /** Never cleared: skill bodies and subagent reports. */
  keep?: true;
  facts?: Facts;
}

/** Text that Carryover, not the user, adds to the context. */
export interface ContextEntry {
  type: "context";
  source: "rules" | "scoped-rules" | "notes" | "skills" | "skill" | "mcp" | "hook" | "mode" | "reminder" | "pin";
  text: string;
  /** The rules files, skill or mode that the text holds. */
  names?: string[];
  /** Part of what a chat starts with, which is sent ahead of the first prompt. */
  opening?: true;
}

export type Trigger = "auto" | "manual" | "overflow" | "resume";

export interface ClearingEntry {
  type: "clearing";
  /** Tool output up to this entry becomes stubs. */
  through: number;
  results: number;
  trigger: Trigger | "cold";
  tokensBefore: number;
  tokensAfter: number;
}

export interface CarriedItem {
  /** `D1` for a decision, `P1` for an open problem. */
  id: string;
  text: string;
}

export type PartKind =
  | "intro"
  | "rules"
  | "catalogue"
  | "notes"
  | "summary"
  | "carried"
  | "ledger"
  | "files"
  | "skills"
  | "hooks"
  | "pins"
  | "user";

/** One piece of the text that stands in for the compacted messages, exactly as sent. */
export interface Part {
  kind: PartKind;
  text: string;
  /** The rules files that it holds. */
  names?: string[];
}

/** What a card says about a compaction besides its summary. */
export interface CompactionReport {
  /** Entries kept word for word: the user's messages and pins. */
  kept: { id: number; excerpt: string }[];
  /** Paths read again from disk. */
  reread: string[];
  /** Sentences on what was shortened or left to `recall`. */
  dropped: string[];
  mended: string[];
  flagged: string[];
}

/** What a compaction remembers, which the user may revise. */
export interface Handover {
  /** Without its decisions and open problems, which are in `added`. */
  summary: string;
  added: CarriedItem[];
  retired: string[];
  /** Every item still in force, from this summary and those that it replaced. */
  carried: CarriedItem[];
  /** The highest number ever given to a decision and to a problem. */
  issued: { D: number; P: number };
}

export interface CompactionEntry extends Handover {
  type: "compaction";
  trigger: Trigger;
  focus?: string;
  /** The range of entries that `parts` replace. `from` is 0 unless the start of the chat stays as it is. */
  from: number;
  through: number;
  /** The last entry that the summariser saw. */
  asOf: number;
  /** Why the history was folded without a model. `summary` is then the previous one, if any. */
  failure?: string;
  /** The skills in use, oldest first. */
  skills: string[];
  parts: Part[];
  report: CompactionReport;
  tokensBefore: number;
  tokensAfter: number;
  /** US dollars, already counted by the `spend` entries of its requests. */
  cost: number;
  /** The model that wrote the summary, when it was not the chat's own and so had no cache. */
  separateModel?: string;
}

/** The user's change to a compaction that is in force: an edited summary or a retired item. */
export interface RevisionEntry extends Handover {
  type: "revision";
  target: number;
  parts: Part[];
}

/** A fresh model's reading of a new window. An empty answer is a blank. */
export interface CheckEntry {
  type: "check";
  target: number;
  next: string;
  settled: string;
  open: string;
}

export type NoticeAction =
  "continue" | "set-key" | "select-model" | "use-alternative-model" | "compact" | "new-chat" | "settings" | "context";

/** Shown to the user, never to the model. */
export interface NoticeEntry {
  type: "notice";
  level: "info" | "warning" | "error";
  text: string;
  actions?: NoticeAction[];
}

export interface ChoiceEntry {
  type: "choice";
  title?: string;
  model?: string;
  effort?: Effort | "default";
  mode?: PermissionMode;
}

export type SpendReason = "summary" | "warm" | "check" | "handoff" | "agent" | "discarded";

export type EntryBody =
  | ChatEntry
  | UserEntry
  | AssistantEntry
  | ResultEntry
  | ContextEntry
  | ClearingEntry
  | CompactionEntry
  | RevisionEntry
  | CheckEntry
  | NoticeEntry
  | ChoiceEntry
  /** A message typed during a run. It is stored at once, and sent at the next step. */
  | ({ type: "queued" } & Pick<UserEntry, "text" | "sent" | "attachments">)
  /** The queued message was taken back. */
  | { type: "dequeued"; target: number }
  /** Voids one compaction. */
  | { type: "undo"; target: number }
  /** Voids everything from entry `to` up to here. */
  | { type: "rewind"; to: number }
  /** A file was written by the agent, or put back by the user. A missing version means no file. */
  | { type: "change"; path: string; before?: BlobRef; after?: BlobRef }
  | { type: "plan"; text: string; approved: boolean }
  /** A summary was begun, or ended with no compaction. */
  | { type: "summarising"; state: "begun" | "ended" }
  | { type: "pin"; target: number; pinned: boolean }
  /** Thinking, or images, up to this entry are no longer sent. */
  | { type: "shed"; what: "thinking" | "images"; through: number }
  /** The context size that the server turned out to have, and its count of a request that we put at `estimate`. */
  | { type: "limit"; model: string; tokens: number; count?: { counted: number; estimate: number } }
  /** A request that produced no `assistant` entry. */
  | { type: "spend"; reason: SpendReason; bill: Bill; tally: Tally };

/** `id` grows by one a line; `at` is in milliseconds since 1970. */
export type Entry<Body extends EntryBody = EntryBody> = { id: number; at: number } & Body;

export type EntryOf<Type extends EntryBody["type"]> = Entry<Extract<EntryBody, { type: Type }>>;
