import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import type { CardRow, CompactionReport, MemoryItem } from "../../src/core/view";
import { Markdown } from "../markdown/markdown";
import { withPaths } from "../markdown/path-text";
import { act } from "../state/host";
import { reveal } from "../state/store";
import { Icon, IconButton, Link, PathLink } from "../ui/controls";
import { AgentContext, DisclosureButton, useDisclosure } from "../ui/disclosure";
import { Part } from "../ui/part";

const SHOWN_AT_ONCE = 5;

export function Check({ check }: { check: NonNullable<CardRow["check"]> }) {
  return (
    <Part title={t("Check")} note={t("as a fresh model reads it")}>
      <Markdown text={check} />
    </Part>
  );
}

interface CarriedProps {
  items: MemoryItem[];
  changeable: boolean;
  onRetire(): void;
}

export function Carried({ items, changeable, onRetire }: CarriedProps) {
  const [saved, setSaved] = useState<string[]>([]);
  if (items.length === 0) return null;
  const save = async (id: string) => (await act("saveToNotes", id)) && setSaved((ids) => [...ids, id]);
  const retire = async (id: string) => (await act("retire", id)) && onRetire();
  return (
    <Part title={t("Carried forward")} note={t("until retired")}>
      <ul class="carried">
        {items.map(({ id, text }) => (
          <li key={id} class="has-tools">
            <span
              class={id.startsWith("P") ? "tag warning" : "tag"}
              title={id.startsWith("P") ? t("Open problem") : t("Decision")}
            >
              {id}
            </span>
            <Markdown text={text} />
            {changeable && (
              <div class="row-tools steady">
                <IconButton
                  icon={saved.includes(id) ? "check" : "note"}
                  label={saved.includes(id) ? t("{0} is in the notes", id) : t("Save {0} to the notes", id)}
                  onClick={() => save(id)}
                />
                <IconButton icon="close" label={t("Retire {0}", id)} onClick={() => retire(id)} />
              </div>
            )}
          </li>
        ))}
      </ul>
    </Part>
  );
}

export function Report({ slot, report }: { slot: string; report: CompactionReport }) {
  const agent = useContext(AgentContext);
  const kept = report.kept.map(({ id, excerpt }) =>
    agent ? (
      excerpt
    ) : (
      <Link key={id} onOpen={() => reveal(id)}>
        {excerpt}
      </Link>
    ),
  );
  const reread = report.reread.map((path) => <PathLink key={path} path={path} />);
  return (
    <div class="report">
      <List slot={slot} icon="quote" title={t("Kept word for word")} items={kept} />
      <List slot={slot} icon="files" title={t("Read again from disk")} items={reread} />
      <List slot={slot} icon="archive" title={t("Left out")} items={report.dropped.map(withPaths)} />
    </div>
  );
}

function List({ slot, icon, title, items }: { slot: string; icon: string; title: string; items: ComponentChildren[] }) {
  // A few items show at once; many would bury the rest of the card.
  const toggled = useDisclosure(`${slot} ${icon}`);
  const disclosure = { ...toggled, open: toggled.open !== items.length <= SHOWN_AT_ONCE };
  if (items.length === 0) return null;
  return (
    <>
      <div class="line">
        <DisclosureButton disclosure={disclosure}>
          <Icon name={icon} />
          <span class="verb">{title}</span> <span class="figure">{items.length}</span>
        </DisclosureButton>
      </div>
      {disclosure.open && (
        <ul class="aside">
          {items.map((item, at) => (
            <li key={at}>{item}</li>
          ))}
        </ul>
      )}
    </>
  );
}
