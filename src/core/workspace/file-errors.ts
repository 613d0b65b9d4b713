import { t } from "@vscode/l10n";
import { codeOf, messageOf, PlainError } from "../base/errors";

/** The file no longer holds the text that a change was made for. */
export class FileChangedError extends PlainError {
  constructor(label: string) {
    super(t("{0} has changed since it was read, so it was left as it is.", label));
  }
}

/** Runs a file operation, and turns its system error into one that names the file and the cause. */
export function explained<Result>(label: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw error instanceof PlainError ? error : new PlainError(`${label}: ${causeOf(error)}`, { cause: error });
  }
}

function causeOf(error: unknown): string {
  // Windows gives the same codes for a file that is held open. A read-only one is refused before the rename.
  const held = process.platform === "win32" && (error as NodeJS.ErrnoException).syscall === "rename";
  switch (held ? "EBUSY" : codeOf(error)) {
    case "EBUSY":
      return t("another program is holding this file.");
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return t("permission denied, or the file or its folder is read-only.");
    case "ENOSPC":
    case "EDQUOT":
      return t("the disk is full.");
    case "ELOOP":
      return t("its symbolic links form a loop.");
    case "ENOTDIR":
      return t("a part of this path is a file, not a folder.");
    case "ENAMETOOLONG":
      return t("the name is too long.");
    case "ERR_INVALID_ARG_VALUE":
      return t("this is not a valid path.");
    default:
      return messageOf(error);
  }
}
