import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MemoryItem } from "../../src/core/view";
import { Markdown } from "../markdown/markdown";
import { act } from "../state/host";
import { reveal } from "../state/store";
import { IconButton, Link } from "../ui/controls";
import { AgentContext } from "../ui/disclosure";
import { InlineForm } from "../ui/inline-form";

interface ItemProps {
  item: MemoryItem;
  /** Given if the item can be changed. It must move the focus, as the item is about to go. */
  onRetire?(): void;
  /** More to say about it, such as its earlier wording. */
  children?: ComponentChildren;
}

/** An instruction, decision or open problem, in the Memory panel or on a card. */
export function Item({ item: { id, text, source, byUser }, onRetire, children }: ItemProps) {
  const inSubagent = useContext(AgentContext);
  const [editing, setEditing, row] = useEditing<HTMLLIElement>();
  const [saved, setSaved] = useState<string>();
  const retire = () => {
    onRetire?.();
    return act("retire", id);
  };
  return (
    <li ref={row} class="memory-item">
      <span class={id.startsWith("P") ? "tag warning" : "tag"}>{id}</span>
      {editing ? (
        <InlineForm
          label={t("Wording of {0}", id)}
          initial={text}
          action={t("Save")}
          onSubmit={async (words) => words === text || act("rewordItem", id, words)}
          onClose={() => setEditing(false)}
        />
      ) : (
        <div class="item-body">
          <div class="item-words">
            {id.startsWith("I") ? <p class="verbatim">{text}</p> : <Markdown text={text} />}
            {children}
            <div class="item-origin hint">
              {source !== undefined && !inSubagent && (
                <Link title={t("Go to the message that {0} comes from", id)} onOpen={() => reveal(source)}>
                  {t("Source")}
                </Link>
              )}
              {byUser && <span title={t("No summary will change or retire it.")}>{t("by you")}</span>}
            </div>
          </div>
          {onRetire && (
            <div class="item-tools">
              <IconButton icon="edit" label={t("Edit {0}", id)} data-opener onClick={() => setEditing(true)} />
              <IconButton
                icon={saved === text ? "check" : "note"}
                label={saved === text ? t("{0} is in the notes", id) : t("Keep {0} in the notes", id)}
                onClick={async () => (await act("saveToNotes", id)) && setSaved(text)}
              />
              <IconButton icon="close" label={t("Retire {0}", id)} onClick={retire} />
            </div>
          )}
        </div>
      )}
    </li>
  );
}

/** Whether a form is open. When it closes, the first `data-opener` within the ref gets the focus back. */
export function useEditing<Box extends HTMLElement>() {
  const [editing, setEditing] = useState(false);
  const box = useRef<Box>(null);
  useLayoutEffect(() => {
    if (editing) return () => queueMicrotask(() => box.current?.querySelector<HTMLElement>("[data-opener]")?.focus());
  }, [editing]);
  return [editing, setEditing, box] as const;
}
