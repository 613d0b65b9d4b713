import { t } from "@vscode/l10n";
import type { LineDiff } from "../../src/core/view";
import { Preformatted } from "../ui/controls";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export const Diff = ({ diff }: { diff: LineDiff }) => (
  <Preformatted class="printout diff">
    {diff.lines.map((line, at) => (
      <span key={at} class={KINDS[line.charAt(0)]}>
        {line.startsWith("@") ? "⋯" : line}
      </span>
    ))}
    {diff.cut && <span class="hunk">{t("The diff editor shows the whole change")}</span>}
  </Preformatted>
);

export const LineCounts = ({ diff: { added, removed } }: { diff: LineDiff }) => (
  <span class="figure line-counts" title={t("Lines added: {0}, removed: {1}", added, removed)}>
    {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">−{removed}</span>}
  </span>
);
