import { isUtf8 } from "node:buffer";
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { parse, relative, resolve, sep } from "node:path";
import { t } from "@vscode/l10n";
import ignore, { type Ignore } from "ignore";
import { PlainError } from "../base/errors";
import { SECRET_FILES } from "../base/secrets";
import type { Editor } from "./editor";
import { explained, FileChangedError } from "./file-errors";
import { realPath } from "./real-path";
import { replaceFile } from "./replace-file";
import { defaultShell } from "./shell-kind";
import { asciiChange, checkSize, decode, encodeChange, readBytes, withLf } from "./text-file";

export { FileChangedError };

interface WorkspaceOptions {
  /** At least one folder. Relative paths start at the first. */
  roots: string[];
  ripgrep(): Promise<string>;
  ignore(): string[];
  editor?: Editor;
  shell?: string;
}

/** The open folders: where a path leads, and the text of their files. */
export class Workspace {
  readonly root: string;
  readonly roots: string[];
  readonly editor?: Editor;
  readonly shell: string;
  /** What a project's own rules say about reading an absolute path. */
  readGuard?: (path: string) => "deny" | "ask" | undefined;
  private ignoreList?: { patterns: string; matcher: Ignore };

  constructor(private readonly options: WorkspaceOptions) {
    this.roots = options.roots.map((root) => explained(root, () => realPath(resolve(root))));
    if (this.roots[0] === undefined) throw new PlainError(t("Open a folder first."));
    this.root = this.roots[0];
    this.editor = options.editor;
    this.shell = options.shell || defaultShell();
  }

  /** The path of the binary. */
  ripgrep(): Promise<string> {
    return this.options.ripgrep();
  }

  /** Absolute, with symlinks resolved, also for a file that does not exist yet. */
  resolve(path: string): string {
    return explained(path, () => realPath(this.absolute(path)));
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
    const bytes = explained(label, () => readBytes(file, label));
    return bytes && decode(bytes, label);
  }

  /** Whether the file's open buffer differs from the disk in more than line endings, which editors make uniform. */
  unsaved(path: string): boolean {
    const buffer = this.editor?.bufferText(path);
    const label = this.label(path);
    const bytes = buffer === undefined ? undefined : explained(label, () => readBytes(path, label));
    return buffer !== undefined && bytes !== undefined && withLf(decode(bytes, label)) !== withLf(buffer);
  }

  /** Undefined stands for no file. Throws FileChangedError if the file no longer holds `before`. */
  async change(path: string, before: string | undefined, after: string | undefined): Promise<void> {
    const file = this.resolve(path);
    const label = this.label(file);
    const bytes = explained(label, () => readBytes(file, label));
    const buffer = this.editor?.bufferText(file);
    if (buffer !== undefined && buffer !== before) throw new FileChangedError(label);

    if (buffer !== undefined && after !== undefined) {
      const foreign = bytes !== undefined && !isUtf8(bytes);
      if (foreign) asciiChange(buffer, after, label);
      // An editor that misread the encoding would save U+FFFD over the bytes that it could not read.
      if (!(foreign && buffer.includes("\uFFFD"))) {
        if (await this.editor?.editBuffer(file, buffer, after)) return;
        throw new FileChangedError(label);
      }
    }

    // Nothing is awaited from the read to the write, so no other chat in this process can come between them.
    if ((bytes && decode(bytes, label)) !== before) throw new FileChangedError(label);
    explained(label, () => {
      if (after === undefined) rmSync(file, { force: true });
      else replaceFile(file, bytes ? encodeChange(bytes, before ?? "", after, label) : Buffer.from(after));
    });
  }

  private absolute(path: string): string {
    return resolve(this.root, path.startsWith("~/") ? homedir() + path.slice(1) : path);
  }

  private rootOf(absolute: string): string | undefined {
    return this.roots.find((root) => absolute === root || absolute.startsWith(root.endsWith(sep) ? root : root + sep));
  }
}

const slashed = (path: string): string => path.replaceAll(sep, "/");
