// The names that package.json contributes.
export const CHAT_VIEW = "carryover.chat";
export const CHAT_TAB = "carryover.chatTab";
export const NOTES_VIEW = "carryover.notes";

export const COMMANDS = [
  "openChat",
  "newChat",
  "newChatInTab",
  "moveToTab",
  "history",
  "renameChat",
  "exportChat",
  "importChat",
  "stop",
  "compact",
  "previewCompaction",
  "clearOutput",
  "showContext",
  "showRequest",
  "setWindow",
  "usageActions",
  "showChanges",
  "rewind",
  "handoff",
  "addSelection",
  "addFile",
  "acceptEdit",
  "rejectEdit",
  "connectModel",
  "setApiKey",
  "removeApiKey",
  "selectModel",
  "selectMode",
  "openSettings",
  "showLog",
] as const;

export type CommandName = (typeof COMMANDS)[number];

export const NOTES_COMMANDS = [
  "add",
  "addInside",
  "edit",
  "resolve",
  "move",
  "delete",
  "undo",
  "archive",
  "reveal",
  "showMore",
] as const;

export type NotesCommand = (typeof NOTES_COMMANDS)[number] | "open";
