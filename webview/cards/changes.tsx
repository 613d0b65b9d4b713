import { t } from "@vscode/l10n";
import { useContext } from "preact/hooks";
import type { CardRow, MemoryItem } from "../../src/core/view";
import { Item } from "../memory/item";
import { panel } from "../state/store";
import { Callout } from "../ui/callout";
import { Link } from "../ui/controls";
import { AgentContext } from "../ui/disclosure";
import { Part } from "../ui/part";

/** What a compaction did to the memory. `onRetire` is given if its items can be changed. */
export function Changes({ row, onRetire }: { row: CardRow; onRetire?(): void }) {
  const inSubagent = useContext(AgentContext);
  const { added, reworded, retired } = row.changes;
  // A card in force shows its items as they are now, after the user's corrections.
  const current = <Shown extends MemoryItem>(items: Shown[]): Shown[] =>
    row.state !== "in-force"
      ? items
      : items.flatMap((item) => row.carried.filter(({ id }) => id === item.id).map((now) => ({ ...item, ...now })));
  const lists = [
    {
      title: t("Added to memory"),
      items: current(added).map((item) => <Item key={item.id} item={item} onRetire={onRetire} />),
    },
    {
      title: t("Reworded"),
      items: current(reworded).map((item) => (
        <Item key={item.id} item={item} onRetire={onRetire}>
          <p class="hint verbatim">{t("Was: {0}", item.was)}</p>
        </Item>
      )),
    },
    {
      title: t("Retired"),
      items: retired.map((item) => (
        <Item key={item.id} item={item}>
          {item.why && <p class="hint verbatim">{t("Why: {0}", item.why)}</p>}
        </Item>
      )),
    },
  ].filter(({ items }) => items.length > 0);
  const showMemory = () => {
    panel.value = { name: "memory" };
  };
  return (
    <>
      {lists.map(({ title, items }) => (
        <Part key={title} title={title}>
          <ul class="memory-items" aria-label={title}>
            {items}
          </ul>
        </Part>
      ))}
      {!inSubagent && <Link onOpen={showMemory}>{t("Show the whole memory")}</Link>}
    </>
  );
}

export function Unmatched({ quotations }: { quotations: string[] }) {
  if (quotations.length === 0) return null;
  return (
    <Callout level="warning" icon="flag">
      {t("The summary gave these as your instructions. They are not in your messages, so they were not kept:")}
      {quotations.map((text) => `\n• ${text}`)}
    </Callout>
  );
}
