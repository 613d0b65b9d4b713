import { t } from "@vscode/l10n";
import type { AssistantRow } from "../../src/core/view";
import { Markdown } from "../markdown/markdown";
import type { Slotted } from "../state/transcript";
import { CopyButton, Icon, Spinner } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";
import { PinButton, PinMark } from "./pin";

export function AssistantMessage({ row, last }: { row: Slotted<AssistantRow>; last: boolean }) {
  const disclosure = useDisclosure(`${row.slot} thinking`);
  const streaming = row.id === undefined;
  return (
    <>
      {row.thinking && (
        <div class="line">
          <DisclosureButton disclosure={disclosure}>
            {streaming && !row.text ? <Spinner /> : <Icon name="lightbulb" />}
            <span>{t("Thinking")}</span>
          </DisclosureButton>
        </div>
      )}
      {disclosure.open && (
        <div class="aside">
          <Markdown text={row.thinking} streaming={streaming} />
        </div>
      )}
      {row.text && (
        <div class="reply has-tools">
          <Markdown text={row.text} streaming={streaming} />
          <PinMark id={row.id} />
          {!streaming && (
            <div class={last ? "row-tools below" : "row-tools floating"}>
              <CopyButton text={row.text} label={t("Copy reply")} />
              <PinButton id={row.id} />
            </div>
          )}
        </div>
      )}
    </>
  );
}
