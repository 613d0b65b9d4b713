import { t } from "@vscode/l10n";
import { Preformatted } from "../ui/controls";

const MAX_LINES = 400;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** A unified diff, without its file header. */
export function Diff({ diff }: { diff: string }) {
  const all = diff.trimEnd().split("\n");
  const lines = all.slice(all.findIndex((line) => line.startsWith("@@")) + 1);
  return (
    <Preformatted class="printout diff">
      {lines.slice(0, MAX_LINES).map((line, at) => (
        <span key={at} class={KINDS[line.charAt(0)]}>
          {line.startsWith("@@") ? "⋯" : line}
        </span>
      ))}
      {lines.length > MAX_LINES && (
        <span class="hunk">{t("Open the diff for {0} more lines.", lines.length - MAX_LINES)}</span>
      )}
    </Preformatted>
  );
}
