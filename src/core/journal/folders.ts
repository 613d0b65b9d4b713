import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { t } from "@vscode/l10n";
import envPaths from "env-paths";
import { PlainError } from "../base/errors";

/** Ids and names come from flags, webviews and models, so they may hold nothing that a path would act on. */
const FOLDER_NAME = /^\w[\w-]{0,127}$/;

export const defaultHome = (): string =>
  resolve(process.env.CARRYOVER_HOME || envPaths("carryover", { suffix: "" }).data);

/** Such as `20270103-141502-9f3a1c`: ids sort by age. */
export function newChatId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${randomBytes(3).toString("hex")}`;
}

export function chatFolder(home: string, id: string): string {
  if (!FOLDER_NAME.test(id)) throw new PlainError(t('"{0}" is not a chat id.', id));
  return join(home, "chats", id);
}

export function agentFolder(chat: string, name: string): string {
  if (!FOLDER_NAME.test(name)) throw new PlainError(t('"{0}" is not the name of a subagent.', name));
  return join(chat, "agents", name);
}

export const chatIds = (home: string): string[] => namesIn(join(home, "chats"));

export const agentNames = (chat: string): string[] => namesIn(join(chat, "agents"));

function namesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isFile() && FOLDER_NAME.test(entry.name))
    .map((entry) => entry.name);
}
