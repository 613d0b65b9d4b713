import { t } from "@vscode/l10n";
import type { SummarisingRow } from "../../src/core/view";
import { Markdown } from "../markdown/markdown";
import { act } from "../state/host";
import type { Slotted } from "../state/transcript";
import { useCanChange } from "../transcript/pin";
import { Button, Spinner } from "../ui/controls";
import { DisclosureButton, useDisclosure } from "../ui/disclosure";
import { facts, tokenCount } from "../ui/format";
import { triggerLabel } from "../ui/labels";

export function Summarising({ row }: { row: Slotted<SummarisingRow> }) {
  const disclosure = useDisclosure(`${row.slot} draft`);
  return (
    <div class="summary-card writing">
      <div class="card-head">
        <DisclosureButton disclosure={disclosure}>
          <Spinner />
          <span class="card-title">
            <strong>{t("Summarising")}</strong>{" "}
            <span class="hint clip">{facts(tokenCount(row.tokensBefore), triggerLabel(row.trigger))}</span>
          </span>
        </DisclosureButton>
        {useCanChange() && (
          <Button secondary onClick={() => act("cancelCompaction")}>
            {t("Cancel")}
          </Button>
        )}
      </div>
      {disclosure.open && (
        <div class="card-body">
          {row.text ? (
            <Markdown text={row.text} streaming />
          ) : (
            <p class="hint">{t("The model is reading the chat.")}</p>
          )}
        </div>
      )}
    </div>
  );
}
