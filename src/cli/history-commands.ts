import { t } from "@vscode/l10n";
import { type ChatListing, deleteChat, exportChat, importChat, listChats, PlainError } from "../core";
import { dateAndTime, table } from "./format";
import { commandLineHost, currentFolder } from "./host";
import { inert } from "./inert";
import type { Options } from "./options";
import { Screen } from "./screen";
import { SettingsFile } from "./settings-file";

/** Carries out --list, --export, --import or --delete, and gives what to print. Undefined if none was asked for. */
export async function historyCommand(options: Options, home: string): Promise<string | undefined> {
  if (options.export) return inert(await exportChat(home, options.export));
  if (options.import) {
    const id = await importChat(commandLineHost(options, new SettingsFile(home), undefined), options.import);
    new Screen().note(t("Imported. To go on: carryover --continue"), "dim");
    return `${options.json ? JSON.stringify({ type: "chat", id }) : id}\n`;
  }
  if (options.delete) return deleteChat(home, options.delete).then(() => "");
  if (!options.list) return undefined;
  const chats = await listChats(home, { workspace: currentFolder() });
  const lines = options.json ? chats.map((chat) => JSON.stringify(chat)) : [table(chats.map(listingRow))];
  return chats.length > 0 ? inert(`${lines.join("\n")}\n`) : "";
}

const listingRow = ({ id, title, updatedAt }: ChatListing): string[] => [id, dateAndTime(updatedAt), title];

export async function latestChatId(home: string): Promise<string> {
  const workspace = currentFolder();
  const latest = (await listChats(home, { workspace })).find((chat) => chat.workspace === workspace);
  if (!latest) throw new PlainError(t("There is no chat to continue in {0}.", workspace));
  return latest.id;
}
