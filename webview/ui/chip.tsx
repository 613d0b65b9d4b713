import { t } from "@vscode/l10n";
import { Icon, IconButton } from "./controls";
import { facts, tokenCount } from "./format";

interface ChipProps {
  icon: string;
  label: string;
  tokens: number;
  onRemove?(): void;
}

/** An attachment and what it costs. */
export const Chip = ({ icon, label, tokens, onRemove }: ChipProps) => (
  <li class="chip" title={facts(label, tokenCount(tokens))}>
    <Icon name={icon} />
    <span class="clip">{label}</span>
    <span class="figure">{tokenCount(tokens)}</span>
    {onRemove && <IconButton icon="close" label={t("Remove {0}", label)} onClick={onRemove} />}
  </li>
);
