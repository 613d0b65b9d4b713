import { t } from "@vscode/l10n";
import { useContext } from "preact/hooks";
import { act } from "../state/host";
import { readOnly, status } from "../state/store";
import { Icon, IconButton } from "../ui/controls";
import { AgentContext } from "../ui/disclosure";
import { tokenCount } from "../ui/format";

/** False in a subagent's transcript and in a chat that another window has open. */
export const useCanChange = (): boolean => !useContext(AgentContext) && !readOnly.value;

const pinOf = (id?: number) => status.value?.pins.find((pin) => pin.id === id);

export function PinButton({ id }: { id?: number }) {
  if (!useCanChange() || id === undefined) return null;
  const pinned = Boolean(pinOf(id));
  return (
    <IconButton
      icon={pinned ? "pinned" : "pin"}
      label={pinned ? t("Unpin") : t("Pin")}
      title={pinned ? t("Unpin") : t("Pin, so that it is never cleared or summarised")}
      onClick={() => act("pin", id, !pinned)}
    />
  );
}

export function PinMark({ id }: { id?: number }) {
  const pin = useContext(AgentContext) ? undefined : pinOf(id);
  if (!pin) return null;
  return (
    <div class="pin-mark">
      <Icon name="pinned" />
      {t("Pinned · {0}", tokenCount(pin.tokens))}
    </div>
  );
}
