import { isUtf8 } from "node:buffer";
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, parse, relative, resolve, sep } from "node:path";
import { t } from "@vscode/l10n";
import ignore, { type Ignore } from "ignore";
import { PlainError } from "../base/errors";
import { SECRET_FILES } from "../base/secrets";
import type { Editor, Encoding } from "./editor";
import { explained, FileChangedError } from "./file-errors";
import { onUnknownHost } from "./network-path";
import { realPath } from "./real-path";
import { replaceFile } from "./replace-file";
import { chooseShell } from "./shell-kind";
import { checkSize, decode, encodeChange, readBytes, withLf } from "./text-file";

export { FileChangedError };

interface WorkspaceOptions {
  /** At least one folder. Relative paths start at the first. */
  roots: string[];
  ripgrep(): Promise<string>;
  ignore(): string[];
  editor?: Editor;
  /** That of the user's terminal, which the setting overrides. */
  shell?: string;
  shellSetting?(): string;
}

/** The open folders: where a path leads, and the text of their files. */
export class Workspace {
  readonly root: string;
  readonly roots: string[];
  readonly editor?: Editor;
  /** What a project's own rules say about reading an absolute path. */
  readGuard?: (path: string) => "deny" | "ask" | undefined;
  private ignoreList?: { patterns: string; matcher: Ignore };

  constructor(private readonly options: WorkspaceOptions) {
    this.roots = options.roots.map((root) => explained(root, () => realPath(resolve(root))));
    if (this.roots[0] === undefined) throw new PlainError(t("Open a folder first."));
    this.root = this.roots[0];
    this.editor = options.editor;
  }

  get shell(): string {
    return chooseShell(this.options.shellSetting?.(), this.options.shell);
  }

  /** The path of the binary. */
  ripgrep(): Promise<string> {
    return this.options.ripgrep();
  }

  /** Absolute, with symlinks resolved, also for a file that does not exist yet. */
  resolve(path: string): string {
    if (this.isRemote(path))
      throw new PlainError(t("{0} is a network or device path. To use it, add its folder to the workspace.", path));
    return explained(path, () => realPath(this.absolute(path)));
  }

  /** Whether the path is on another machine, and so must not even be looked for. */
  isRemote(path: string): boolean {
    return onUnknownHost(this.absolute(path), [...this.roots, homedir()]);
  }

  /** Whether a git repository holds the path. One that spans the home folder is for dotfiles, and holds no project below it. */
  inRepository(path: string): boolean {
    const home = homedir();
    for (let folder = this.absolute(path); ; folder = dirname(folder)) {
      if (existsSync(join(folder, ".git"))) return this.contains(folder) || folder !== realPath(home);
      if (folder === dirname(folder)) return false;
    }
  }

  /** Relative to the first folder, with "/", when inside; else absolute. It resolves back to the same file. */
  label(path: string): string {
    const absolute = this.absolute(path);
    return this.rootOf(absolute) ? slashed(relative(this.root, absolute)) || "." : absolute;
  }

  /** Judges the path as written: `resolve` it first. */
  contains(path: string): boolean {
    return this.rootOf(this.absolute(path)) !== undefined;
  }

  /** The user's patterns come last, so that one with `!` can take a file off the built-in list. */
  ignorePatterns(): string[] {
    return [...SECRET_FILES, ...this.options.ignore()];
  }

  /** Whether a search may show the file's text, which nobody is asked about. */
  searchable(path: string): boolean {
    return !this.ignored(path) && !this.readGuard?.(this.absolute(path));
  }

  /** Judges the path as written, in any letter case. A folder's path ends in "/". Patterns hold outside the workspace too. */
  ignored(path: string): boolean {
    const patterns = this.ignorePatterns().join("\n");
    if (this.ignoreList?.patterns !== patterns)
      this.ignoreList = { patterns, matcher: ignore({ allowRelativePaths: true }).add(patterns) };
    const absolute = this.absolute(path);
    if (this.readGuard?.(absolute) === "deny") return true;
    const inner = slashed(relative(this.rootOf(absolute) ?? parse(absolute).root, absolute));
    return inner !== "" && this.ignoreList.matcher.ignores(path.endsWith("/") ? `${inner}/` : inner);
  }

  /** The open buffer, else the disk, without a BOM. Undefined if missing; a PlainError if binary or too large. */
  async readText(path: string): Promise<string | undefined> {
    const file = this.resolve(path);
    const label = this.label(file);
    const buffer = this.editor?.bufferText(file);
    if (buffer !== undefined) {
      checkSize(buffer.length, label);
      return buffer;
    }
    const bytes = this.readBytes(file);
    return bytes && this.decode(bytes, file);
  }

  /** What is on disk at a resolved path. Undefined if missing; a PlainError if too large. */
  readBytes(file: string): Buffer | undefined {
    const label = this.label(file);
    return explained(label, () => readBytes(file, label));
  }

  /** Whether `text`, as read from a file, has U+FFFD in place of bytes that could not be decoded. */
  garbled(file: string, text: string): boolean {
    return text.includes("\uFFFD") && !isUtf8(this.readBytes(file) ?? Buffer.alloc(0));
  }

  /** Whether the file's open buffer differs from the disk in more than line endings, which editors make uniform. */
  async unsaved(file: string): Promise<boolean> {
    const buffer = this.editor?.bufferText(file);
    const bytes = buffer === undefined ? undefined : this.readBytes(file);
    return buffer !== undefined && bytes !== undefined && withLf(await this.decode(bytes, file)) !== withLf(buffer);
  }

  /** Undefined stands for no file. Throws FileChangedError if the file no longer holds `before`. */
  async change(path: string, before: string | undefined, after: string | undefined): Promise<void> {
    const file = this.resolve(path);
    const label = this.label(file);
    const buffer = this.editor?.bufferText(file);
    if (buffer !== undefined && buffer !== before) throw new FileChangedError(label);

    // An editor that misread the encoding would save U+FFFD over the bytes that it could not read.
    if (this.editor && buffer !== undefined && after !== undefined && !this.garbled(file, buffer)) {
      if (this.editor.encoding) await this.encodedBy(this.editor.encoding, after, file);
      if (await this.editor.editBuffer(file, buffer, after)) return;
      throw new FileChangedError(label);
    }

    const bytes = this.readBytes(file);
    if ((bytes && (await this.decode(bytes, file))) !== before) throw new FileChangedError(label);
    const next = after === undefined ? undefined : await this.encode(file, bytes, before ?? "", after);
    // Nothing is awaited from this read to the write, so no other chat in this process can come between them.
    const now = this.readBytes(file);
    if (now && bytes ? !now.equals(bytes) : now !== bytes) throw new FileChangedError(label);
    explained(label, () => (next ? replaceFile(file, next) : rmSync(file, { force: true })));
  }

  private async decode(bytes: Buffer, file: string): Promise<string> {
    return this.editor?.encoding?.decode(bytes, file) ?? decode(bytes, this.label(file));
  }

  /** The editor's encoding is used only if it gives back the file's present bytes, so that no others change. */
  private async encode(file: string, bytes: Buffer | undefined, before: string, after: string): Promise<Uint8Array> {
    const encoding = this.editor?.encoding;
    if (encoding && (!bytes || bytes.equals(await encoding.encode(before, file))))
      return this.encodedBy(encoding, after, file);
    return bytes ? encodeChange(bytes, before, after, this.label(file)) : Buffer.from(after);
  }

  /** Refuses a text for which the editor would save question marks. */
  private async encodedBy(encoding: Encoding, text: string, file: string): Promise<Buffer> {
    const bytes = Buffer.from(await encoding.encode(text, file));
    if (bytes.equals(Buffer.from(text)) || (await encoding.decode(bytes, file)) === text) return bytes;
    throw new PlainError(t("The encoding of {0} lacks some of the new characters. It is untouched.", this.label(file)));
  }

  /** As written: no symlink is followed, and the disk is not touched. */
  absolute(path: string): string {
    return resolve(this.root, path.startsWith("~/") ? homedir() + path.slice(1) : path);
  }

  private rootOf(absolute: string): string | undefined {
    return this.roots.find((root) => absolute === root || absolute.startsWith(root.endsWith(sep) ? root : root + sep));
  }
}

const slashed = (path: string): string => path.replaceAll(sep, "/");
