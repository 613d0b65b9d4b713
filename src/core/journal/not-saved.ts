import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";

export const notSaved = (folder: string, cause: unknown): PlainError =>
  new PlainError(t("The chat could not be saved in {0}: {1}", folder, messageOf(cause)));
