import { t } from "@vscode/l10n";
import { useRef } from "preact/hooks";
import type { MemoryItem, MemoryKind } from "../../src/core/view";
import type { MemoryInForce } from "../../src/protocol";
import { Panel } from "../context/panel";
import { act, call } from "../state/host";
import { memoryChanges, panel, readOnly, reveal } from "../state/store";
import { useQuery } from "../state/use-query";
import { Callout } from "../ui/callout";
import { IconButton, Link } from "../ui/controls";
import { tokenCount } from "../ui/format";
import { InlineForm } from "../ui/inline-form";
import { Part } from "../ui/part";
import { Item, useEditing } from "./item";

const wording = (): Record<MemoryKind, { title: string; add: string; empty: string }> => ({
  I: {
    title: t("Instructions"),
    add: t("Add an instruction"),
    empty: t("What you have told the agent that still holds, in your own words."),
  },
  D: { title: t("Decisions"), add: t("Add a decision"), empty: t("What has been settled, and why.") },
  P: { title: t("Open problems"), add: t("Add an open problem"), empty: t("What is still unsolved.") },
});

export function MemoryButton() {
  const open = panel.value?.name === "memory";
  const toggle = () => {
    panel.value = open ? undefined : { name: "memory" };
  };
  return <IconButton icon="library" label={t("Memory")} aria-pressed={open} onClick={toggle} />;
}

export function MemoryPanel() {
  const { value: memory, error } = useQuery(() => call("memory"), memoryChanges.value);
  return (
    <Panel title={t("Memory")}>
      {error && <Callout level="error">{error}</Callout>}
      <p class="hint">
        {t("What the agent keeps through every compaction. Each summary adds to it, and your changes are final.")}
      </p>
      {memory && (
        <>
          {(["I", "D", "P"] as const).map((kind) => (
            <Items key={kind} kind={kind} items={memory.items.filter(({ id }) => id.startsWith(kind))} />
          ))}
          <Pins pins={memory.pins} />
        </>
      )}
    </Panel>
  );
}

function Items({ kind, items }: { kind: MemoryKind; items: MemoryItem[] }) {
  const { title, add, empty } = wording()[kind];
  const [adding, setAdding, part] = useEditing<HTMLElement>();
  const focusAdd = () => part.current?.querySelector("button")?.focus({ preventScroll: true });
  return (
    <section ref={part} class="part" aria-label={title}>
      <div class="part-head memory-head">
        <h2>{title}</h2>
        {!readOnly.value && <IconButton icon="add" label={add} data-opener onClick={() => setAdding(true)} />}
      </div>
      {adding && (
        <InlineForm
          label={add}
          initial=""
          action={t("Add")}
          onSubmit={(text) => act("addItem", kind, text)}
          onClose={() => setAdding(false)}
        />
      )}
      {items.length === 0 && !adding && <p class="hint">{empty}</p>}
      {items.length > 0 && (
        <ul class="memory-items">
          {items.map((item) => (
            <Item key={item.id} item={item} onRetire={readOnly.value ? undefined : focusAdd} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Pins({ pins }: Pick<MemoryInForce, "pins">) {
  const list = useRef<HTMLUListElement>(null);
  const unpin = (id: number) => {
    list.current?.closest<HTMLElement>(".panel")?.focus({ preventScroll: true });
    return act("pin", id, false);
  };
  const tokens = pins.reduce((sum, pin) => sum + pin.tokens, 0);
  return (
    <Part title={t("Pinned")} note={pins.length > 0 ? tokenCount(tokens) : undefined}>
      {pins.length === 0 ? (
        <p class="hint">{t("Pin a message or a result in the chat to keep it word for word.")}</p>
      ) : (
        <ul ref={list} class="memory-items">
          {pins.map(({ id, excerpt }) => (
            <li key={id} class="item">
              <span class="clip">
                <Link title={excerpt} onOpen={() => reveal(id)}>
                  {excerpt}
                </Link>
              </span>
              {!readOnly.value && <IconButton icon="pinned" label={t("Unpin")} onClick={() => unpin(id)} />}
            </li>
          ))}
        </ul>
      )}
    </Part>
  );
}
