import { t } from "@vscode/l10n";
import { formatSpending, windowSourceLabel } from "../../src/core/view";
import { MemoryButton } from "../memory/memory-panel";
import { panel, readOnly, showPreview, status } from "../state/store";
import { Icon, IconButton } from "../ui/controls";
import { percent } from "../ui/format";
import { Meter, usageFigure } from "./meter";
import { windowSourceTag } from "./wording";

export function UsageBar() {
  if (!status.value) return null;
  const { usage } = status.value;
  const spending = formatSpending(status.value);
  const open = panel.value?.name === "context";
  const toggle = () => {
    panel.value = open ? undefined : { name: "context" };
  };
  const level = usage.tokens > usage.window ? "error" : usage.tokens >= (usage.start ?? usage.window) && "warning";
  return (
    <div class="usage-bar">
      <div class="usage-line">
        <button
          type="button"
          class="quiet"
          title={t("Show what fills the context")}
          aria-pressed={open}
          onClick={toggle}
        >
          {level && <Icon name={level} />}
          <strong>{percent(usage.tokens / usage.window)}</strong> <span class="figure">{usageFigure(usage)}</span>{" "}
          <span class="figure clip" title={windowSourceLabel(usage.windowSource)}>
            · {windowSourceTag(usage.windowSource)}
          </span>
        </button>
        {spending && (
          <span class="figure spending" title={t("Cost so far")}>
            {spending}
          </span>
        )}
        <MemoryButton />
        {!readOnly.value && <IconButton icon="fold" label={t("Preview a compaction")} onClick={() => showPreview()} />}
      </div>
      <Meter usage={usage} label={t("Context usage")} onClick={toggle} />
    </div>
  );
}
