import { t } from "@vscode/l10n";
import type { Session } from "../chat/session";
import { confirm } from "./confirm";

export async function takeOver(session: Session): Promise<void> {
  const holder = session.holder();
  const detail = holder && t("It is open in {0}. Its turn and its jobs there will be stopped.", holder);
  if (!detail || (await confirm(t("Take this chat over?"), detail, t("Take Over")))) await session.takeOver();
}
