// Reading and writing a file exactly: bytes, links and the executable bit.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../../base/errors";
import { realPath } from "../real-path";
import { replaceFile } from "../replace-file";
import { encodeChange } from "../text-file";
import type { Workspace } from "../workspace";
import type { Content } from "./versions";

export const MAX_FILE_MEGABYTES = 20;
export const isHuge = (stats: Stats | undefined): boolean => (stats?.size ?? 0) > MAX_FILE_MEGABYTES * 2 ** 20;

/** Of the path itself, not of a link's target. Undefined if nothing can be there. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** False where a folder on the way has become a link: what lies behind it is another file. */
function isDirect(path: string): boolean {
  try {
    // A folder that was renamed in letter case alone is still the same one on macOS and Windows.
    return realPath(dirname(path)).toLowerCase() === dirname(path).toLowerCase();
  } catch {
    return false;
  }
}

export function onDisk(path: string): Content | undefined {
  const stats = statsOf(path);
  if (!stats || !isDirect(path)) return undefined;
  if (stats.isSymbolicLink()) return { kind: "link", bytes: readlinkSync(path, "buffer") };
  return stats.isFile() ? { kind: stats.mode & 0o100 ? "executable" : "file", bytes: readFileSync(path) } : undefined;
}

/** As the user sees it: with their unsaved typing, if there is any, in the bytes that saving it would give. */
export async function asSeen(workspace: Workspace, path: string): Promise<Content | undefined> {
  const disk = onDisk(path);
  const buffer = workspace.editor?.bufferText(path);
  if (buffer === undefined || disk?.kind === "link" || !disk || !(await workspace.unsaved(path).catch(() => true)))
    return disk;
  const bytes = await workspace.editor?.encoding?.encode(buffer, path);
  return bytes ? { kind: disk.kind, bytes: Buffer.from(bytes) } : withText(disk, buffer);
}

/** `like` with another text, keeping its byte order mark and, where that is possible, its encoding. */
export function withText(like: Content | undefined, text: string): Content {
  if (!like || like.kind === "link") return { kind: "file", bytes: Buffer.from(text) };
  try {
    return { kind: like.kind, bytes: encodeChange(like.bytes, new TextDecoder().decode(like.bytes), text, "") };
  } catch {
    return { kind: like.kind, bytes: Buffer.from(text) };
  }
}

export interface Replacement {
  path: string;
  /** Read only when it is needed, so that a large restore holds one file in memory at a time. */
  from(): Content | undefined;
  to(): Content | undefined;
  removes: boolean;
}

/** Makes all of the replacements or, if one fails, takes the earlier ones back. */
export function replaceAll(workspace: Workspace, replacements: Replacement[]): void {
  const begun: Replacement[] = [];
  // Removals first: they clear the way where a file has become a folder, or a folder a link.
  for (const next of replacements.toSorted((a, b) => Number(b.removes) - Number(a.removes))) {
    try {
      write(workspace, next.path, next.to());
      begun.push(next);
    } catch (error) {
      for (const { path, from } of begun.reverse()) write(workspace, path, from());
      const label = workspace.label(next.path);
      throw new PlainError(t("{0} could not be restored, so no file was. {1}", label, messageOf(error)));
    }
  }
}

function write(workspace: Workspace, path: string, content: Content | undefined): void {
  if (!isDirect(path)) throw new PlainError(t("A folder above it is now a link or a file."));
  const stats = statsOf(path);
  if (stats?.isDirectory()) rmdirSync(path);
  else if (stats && (!content || content.kind === "link" || stats.isSymbolicLink())) rmSync(path);
  if (!content) {
    removeEmptyFolders(workspace, dirname(path));
  } else if (content.kind === "link") {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(content.bytes, path);
  } else {
    if (stats?.isFile()) replaceFile(path, content.bytes);
    else create(path, content.bytes);
    const { mode } = statSync(path);
    const executable = content.kind === "executable";
    if (executable !== Boolean(mode & 0o100))
      chmodSync(path, executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
  }
}

/** Without the wait for the disk that replacing a file needs, which adds up over a deleted folder. */
function create(path: string, bytes: Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
}

function removeEmptyFolders(workspace: Workspace, start: string): void {
  try {
    for (let folder = start; workspace.contains(folder) && !workspace.roots.includes(folder); folder = dirname(folder))
      rmdirSync(folder);
  } catch {
    // The first folder that holds something ends it.
  }
}
