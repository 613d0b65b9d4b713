// The words for values that more than one screen shows.
import { t } from "@vscode/l10n";
import type { ClearingEntry, ContextReport, NoticeAction } from "../../src/core/view";

type AdviceAction = NonNullable<ContextReport["advice"][number]["action"]>;

export const actionLabel = (action: NoticeAction | AdviceAction): string =>
  ({
    continue: t("Continue"),
    "set-key": t("Set API Key"),
    "select-model": t("Select Model"),
    "use-alternative-model": t("Use the other model"),
    compact: t("Compact now"),
    "new-chat": t("New Chat"),
    settings: t("Open Settings"),
    context: t("Show context"),
    setup: t("Show set-up"),
    "clear-output": t("Clear old output"),
    notes: t("Open Notes"),
  })[action];

export const triggerLabel = (trigger: ClearingEntry["trigger"]): string =>
  ({
    auto: t("automatic"),
    manual: t("manual"),
    overflow: t("after an overflow"),
    resume: t("on resuming"),
    cold: t("while the cache was cold"),
  })[trigger];
