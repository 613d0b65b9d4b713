import type { LanguageServers } from "./language-servers";

/** The editor's own conversions, in the encoding that it uses for `path`. */
export interface Encoding {
  /** Rejects with a PlainError if the bytes are binary. */
  decode(bytes: Uint8Array, path: string): Promise<string>;
  encode(text: string, path: string): Promise<Uint8Array>;
  /** The usual encoding of a folder's files, by its label on the web, unless it is UTF-8 or has none. */
  label(folder: string): string | undefined;
}

/** What an editor adds to the files on disk. Paths are absolute, with symlinks resolved. */
export interface Editor {
  readonly languageServers?: LanguageServers;
  readonly encoding?: Encoding;
  /** The text of the file's open buffer, saved or not, without a BOM. */
  bufferText(path: string): string | undefined;
  /**
   * Changes the open buffer from `before` to `after` in one undoable edit, and saves it, without formatters, if it was
   * clean. Gives false, having done nothing, if the buffer no longer holds `before`.
   */
  editBuffer(path: string, before: string, after: string): Promise<boolean>;
  /** Files whose edits by the agent are not on disk yet, because they also hold the user's unsaved typing. */
  staleFiles(): string[];
  /** When the user last saved the file, in milliseconds since 1970. */
  savedAt?(path: string): number | undefined;
  /** Call before an edit. The function that it gives waits briefly for the errors that the edit caused. */
  watchProblems(path: string): () => Promise<string[]>;
}
