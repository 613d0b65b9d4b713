// The part of the core that a webview can load: plain data, and how it is worded.
export { messageOf } from "./base/errors";
export { EFFORTS, type Effort, PERMISSION_MODES, type PermissionMode } from "./base/settings";
export { categoryLabel, formatCost, formatTokens, modeLabel, windowSourceLabel } from "./chat/labels";
export type {
  AssistantRow,
  CardRow,
  ChangedFile,
  ChatEvent,
  ChatStatus,
  ClearingRow,
  CompactionPreview,
  CompactOptions,
  ContextReport,
  NoticeRow,
  Prompt,
  PromptAttachment,
  Row,
  RowPage,
  SlashCommand,
  SummarisingRow,
  ToolRow,
  UserRow,
} from "./chat/view";
export { CATEGORIES, type Category, type Limits, type Usage } from "./context/usage";
export type { CarriedItem, ClearingEntry, CompactionReport, NoticeAction } from "./journal/entries";
export type { ImageType } from "./models/messages";
export type { Answer, Ask } from "./tools/ask";
