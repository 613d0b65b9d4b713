import { t } from "@vscode/l10n";
import type { Limits } from "../../src/core/view";
import { categoryLabel } from "../../src/core/view";
import type { Share } from "./grid-cells";

export const shareLabel = (share: Share): string =>
  share === "free" ? t("Free") : share === "reserve" ? t("Reply reserve") : categoryLabel(share);

/** A word or two, to stand beside the figure. */
export const windowSourceTag = (source: Limits["windowSource"]): string =>
  ({
    default: t("auto"),
    setting: t("your setting"),
    "model-setting": t("model setting"),
    flag: "--autocompact",
    environment: "CARRYOVER_AUTOCOMPACT",
    limit: t("model's limit"),
  })[source];
