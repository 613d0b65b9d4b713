// The rows of the transcript that can be on show before they are stored.
import type { LineDiff } from "../base/line-diff";
import type { NoticeEntry, ResultEntry, Trigger } from "../journal/entries";

/** `key` is unique and steady. `id` is the journal entry, which a row still being written does not have. */
export interface RowBase {
  key: string;
  id?: number;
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
  diff?: LineDiff;
  /** The plan as it was presented, or as the user approved it. */
  plan?: string;
  exitCode?: number;
  /** The subagent whose transcript belongs under this row. */
  agent?: string;
}

/** A summary that is being written. It ends as a card, or as a notice if it fails or is cancelled. */
export interface SummarisingRow extends RowBase {
  kind: "summarising";
  trigger: Trigger;
  tokensBefore: number;
  text: string;
}

export interface NoticeRow extends RowBase, Omit<NoticeEntry, "type"> {
  kind: "notice";
}

export type LiveRow = AssistantRow | ToolRow | SummarisingRow | NoticeRow;
