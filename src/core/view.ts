// The part of the core that a webview can load: plain data, and how it is worded.

export type { AssistantRow, NoticeRow, SummarisingRow, ToolRow } from "./agent/rows";
export { messageOf } from "./base/errors";
export type { LineDiff } from "./base/line-diff";
export { EFFORTS, type Effort, PERMISSION_MODES, type PermissionMode } from "./base/settings";
export {
  categoryLabel,
  connectQuestion,
  formatCost,
  formatTokens,
  limitSourceTag,
  modeLabel,
  rulesLabel,
  sandboxLabel,
  windowSourceLabel,
} from "./chat/labels";
export { formatSpending } from "./chat/spending";
export type {
  CardRow,
  ChangedFile,
  ChatEvent,
  ChatStatus,
  ClearingRow,
  CompactionPreview,
  ContextReport,
  Prompt,
  PromptAttachment,
  Row,
  RowPage,
  SlashCommand,
  UserRow,
} from "./chat/view";
export type { MemoryKind } from "./compaction/memory/items";
export type { CompactOptions } from "./compaction/plan";
export { CATEGORIES, type Category, type Limits, type Usage } from "./context/usage";
export type { ClearingEntry, CompactionReport, MemoryItem, NoticeAction } from "./journal/entries";
export type { ImageType } from "./models/messages";
export type { SetupItem } from "./project/setup-report";
export {
  needsApproval,
  nothingSetUp,
  placeOf,
  type SetupSection,
  setupSections,
  setupTotal,
} from "./project/setup-sections";
export type { Answer, Ask } from "./tools/ask";
