import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { CompactionReport } from "../../src/core/view";
import { withPaths } from "../markdown/path-text";
import { reveal } from "../state/store";
import { Icon, Link, PathLink } from "../ui/controls";
import { AgentContext, DisclosureButton, useDisclosure } from "../ui/disclosure";

const SHOWN_AT_ONCE = 5;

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
          <span>{title}</span> <span class="figure">{items.length}</span>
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
