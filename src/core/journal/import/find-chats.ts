import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { excerpt } from "../../base/text";
import { typedText } from "./read-chat";
import { sourceLines } from "./source-lines";

export interface ImportableChat {
  path: string;
  title: string;
  updatedAt: number;
}

/** Claude Code cuts a longer folder name here, and adds a hash. */
const MAX_FOLDER_NAME = 200;
/** A chat's title is written again near its end. */
const TAIL_BYTES = 64 * 1024;

/** The chats that Claude Code has had in `workspace`, newest first. `claudeFolder` is usually `~/.claude`. */
export async function importableChats(claudeFolder: string, workspace: string): Promise<ImportableChat[]> {
  const projects = join(claudeFolder, "projects");
  const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);
  const wanted = workspace
    .normalize()
    .replace(/[^a-zA-Z0-9]/g, "-")
    .toLowerCase()
    .slice(0, MAX_FOLDER_NAME);
  const chats: ImportableChat[] = [];
  for (const folder of await namesIn(projects)) {
    if (folder.toLowerCase().slice(0, MAX_FOLDER_NAME) !== wanted) continue;
    for (const name of await namesIn(join(projects, folder))) {
      const chat =
        name.endsWith(".jsonl") && (await describe(join(projects, folder, name), workspace).catch(() => undefined));
      if (chat) chats.push(chat);
    }
  }
  return chats.sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Folders whose names differ only in punctuation, or in letters outside ASCII, share a place there. */
const comparable = (path: string): string => path.normalize().replaceAll("\\", "/").toLowerCase();

async function describe(path: string, workspace: string): Promise<ImportableChat | undefined> {
  const { size, mtimeMs } = await stat(path);
  let prompt = "";
  for await (const line of sourceLines(path)) {
    if (line?.type !== "user") continue;
    if (line.isSidechain || (!prompt && line.cwd && comparable(line.cwd) !== comparable(workspace))) return undefined;
    const typed = typedText(line);
    if (typed) prompt = typed;
    // A command such as /clear says little about a chat.
    if (typed && !typed.startsWith("/")) break;
  }
  const titles = { custom: "", generated: "" };
  for await (const line of sourceLines(path, undefined, { start: Math.max(0, size - TAIL_BYTES), end: size })) {
    titles.custom = line?.customTitle ?? titles.custom;
    titles.generated = line?.aiTitle ?? titles.generated;
  }
  return prompt ? { path, title: excerpt(titles.custom || titles.generated || prompt), updatedAt: mtimeMs } : undefined;
}
