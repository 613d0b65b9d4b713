import { useSignalEffect } from "@preact/signals";
import { t } from "@vscode/l10n";
import type { ComponentType } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { showFailure } from "../state/host";
import { chat, destination, expanded, loadEarlier, setExpanded } from "../state/store";
import type { Slotted, Transcript } from "../state/transcript";
import { IconButton } from "../ui/controls";
import { AgentContext, disclosureKey } from "../ui/disclosure";
import { GroupRow } from "./group-row";
import { grouped, type Item } from "./groups";
import { useFollowing } from "./use-following";

/** The page above is asked for when the top is this near. */
const LOAD_AHEAD_PIXELS = 600;

interface RowListProps {
  label: string;
  transcript: Transcript;
  Row: ComponentType<{ row: Slotted; last: boolean }>;
}

/** A transcript, of which only the rows in view exist as elements. */
export function RowList({ label, transcript: { rows, earlier }, Row }: RowListProps) {
  const agent = useContext(AgentContext);
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const following = useFollowing(scroller);
  const [marked, setMarked] = useState<string>();
  const [loading, setLoading] = useState(false);

  const itemsOf = (all: Slotted[]) => grouped(all, (slot) => expanded.value.has(disclosureKey(agent, slot)));
  const items = itemsOf(rows);
  // A row that scrolls away is removed, and would take what is being typed in it along.
  const editing = items.flatMap(({ row }, at) =>
    row.kind === "user" && expanded.value.has(`${row.slot} edit`) ? [at] : [],
  );

  // Rows added above must not move what is in view.
  const first = useRef(rows[0]);
  const shift = first.current !== rows[0] && rows.indexOf(first.current as Slotted) > 0;
  first.current = rows[0];

  const asked = useRef<Slotted>(undefined);
  const loadIfNear = () => {
    const element = scroller.current;
    if (!element || earlier === undefined || (first.current && asked.current === first.current)) return;
    const fills = element.scrollHeight > element.clientHeight;
    if (fills ? !following.away || element.scrollTop > LOAD_AHEAD_PIXELS : items.length > element.clientHeight / 20)
      return;
    asked.current = first.current;
    setLoading(true);
    loadEarlier(agent)
      .catch(showFailure)
      .finally(() => setLoading(false));
  };
  useEffect(loadIfNear, [earlier, following.away]);

  useSignalEffect(() => {
    const to = destination.value;
    if (agent || !to) return;
    destination.value = undefined;
    if (to === "end") return following.start();
    following.stop();
    setMarked(to.slot);
    const group = grouped(chat.peek().rows, () => true).find(({ row }) => row.slot === to.slot)?.group;
    if (group) setExpanded(group, true);
    // By then the pages that were loaded to reach it are in the list.
    requestAnimationFrame(() =>
      list.current?.scrollToIndex(itemsOf(chat.peek().rows).findIndex(({ row }) => row.slot === to.slot)),
    );
  });

  return (
    <div class="row-list">
      <section
        ref={scroller}
        class="scroller"
        aria-label={label}
        aria-busy={loading}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls what has the focus.
        tabIndex={0}
        onScroll={loadIfNear}
      >
        <Virtualizer ref={list} data={items} keepMounted={editing} shift={shift} bufferSize={400}>
          {({ row, group }: Item, at: number) => (
            <div
              key={row.slot}
              class={`row ${row.kind}${group ? " grouped" : ""}${row.slot === marked ? " marked" : ""}`}
              onAnimationEnd={() => setMarked(undefined)}
            >
              {row.kind === "group" ? <GroupRow group={row} /> : <Row row={row} last={at === items.length - 1} />}
            </div>
          )}
        </Virtualizer>
      </section>
      {following.away && !agent && (
        <IconButton
          class="icon-button to-end"
          icon="arrow-down"
          label={t("Go to the latest")}
          onClick={following.start}
        />
      )}
    </div>
  );
}
