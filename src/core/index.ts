// The core as the extension and the command line see it. They import nothing else of it.

export type { Host } from "./agent/host";
export type { TurnEnd } from "./agent/report-failure";
export { TaskQueue } from "./base/async";
export { PlainError } from "./base/errors";
export { isRecord } from "./base/json";
export { lineDiff } from "./base/line-diff";
export { linesOf } from "./base/lines-of";
export { redactKeys } from "./base/secrets";
export { checkSettings, DEFAULT_SETTINGS, type Settings } from "./base/settings";
export { parseWindowSize } from "./base/window-size";
export { priceAttachment } from "./chat/attachments";
export type { RestoredFile, RestoreOptions, RestoreResult, RewindOptions, RewindPreview } from "./chat/changes";
export { Chat } from "./chat/chat";
export { exportChat } from "./chat/export-chat";
export { importChat } from "./chat/import-chat";
export { memoryCommand } from "./chat/memory-command";
export { withMentions } from "./chat/mentions";
export { builtInCommands, type EditorCommand, parseCommand, type TerminalCommand } from "./chat/slash-commands";
export { deleteChat, renameChat } from "./journal/change-chat";
export { chatFolder, defaultHome } from "./journal/folders";
export { importableChats } from "./journal/import/find-chats";
export { JOURNAL_FILE } from "./journal/journal";
export { type ChatListing, listChats } from "./journal/list-chats";
export { holderOf } from "./journal/lock";
export { storedFolder, withJournal } from "./journal/stored-chat";
export { Billing, completionUsage } from "./models/billing";
export { ABOUT_MEDIA } from "./models/classify-error";
export { addressOf, lacksKey } from "./models/endpoint";
export { fitRequest, hasMedia } from "./models/fit-request";
export { type RequestBlock, resultText } from "./models/messages";
export { ALTERNATIVE_MODEL } from "./models/model-table";
export { overflowIn } from "./models/overflow";
export { ModelError, type ModelInfo, type ModelPort, type ModelRequest } from "./models/port";
export {
  type Connection,
  environmentConnection,
  foundryUrl,
  isConfigured,
  modelId,
  PROVIDERS,
  type Provider,
  secretsOf,
  splitModelId,
} from "./models/providers";
export { leaveRoutingToHost } from "./models/proxy";
export { parseInput, ReplyDraft } from "./models/reply-draft";
export { ModelRouter, modelsAt } from "./models/router";
export { watchStream } from "./models/watch-stream";
export { addUnlessThere, cleanWords } from "./notes/add-note";
export { archiveNotes, archiveOf, taskNotes, taskSections } from "./notes/archive";
export type { Block } from "./notes/blocks";
export { copyNote, type Edit, moveNote, type Place, removeNote, rewordNote, tickNote } from "./notes/edits";
export { lineCounter } from "./notes/lines";
export { NotesFile } from "./notes/notes-file";
export { countOf, notesUnder, type Outline, type Section } from "./notes/outline";
export { HEADINGS, SECTION_KINDS, type SectionKind } from "./notes/section-names";
export { personalFolders } from "./project/personal-folders";
export { setupText } from "./project/setup-sections";
export * from "./view";
export type { Editor } from "./workspace/editor";
export { PathFinder } from "./workspace/find-paths";
export { realPath } from "./workspace/real-path";
export { replaceFile } from "./workspace/replace-file";
export { Workspace } from "./workspace/workspace";
