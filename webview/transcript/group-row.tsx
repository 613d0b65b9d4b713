import { t } from "@vscode/l10n";
import { Icon, Spinner } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";
import { facts } from "../ui/format";
import type { Group } from "./groups";

export function GroupRow({ group }: { group: Group }) {
  const disclosure = useDisclosure(group.slot);
  const calls = group.rows.filter((row) => row.kind === "tool");
  const files = new Set(calls.flatMap(({ tool, target }) => (tool === "read_file" ? [target] : []))).size;
  const searches = calls.filter(({ tool }) => tool !== "read_file").length;
  return (
    <div class="line">
      <DisclosureButton disclosure={disclosure} title={calls.map(({ target }) => target).join("\n")}>
        {calls.some(({ state }) => state === "running") ? <Spinner /> : <Icon name="telescope" />}
        <span class="verb">{t("Explore")}</span>
        <span class="clip target">
          {facts(
            files > 0 && (files === 1 ? t("1 file") : t("{0} files", files)),
            searches > 0 && (searches === 1 ? t("1 search") : t("{0} searches", searches)),
          )}
        </span>
      </DisclosureButton>
    </div>
  );
}
