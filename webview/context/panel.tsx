import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { focusComposer } from "../state/draft";
import { panel } from "../state/store";
import { IconButton } from "../ui/controls";
import { consume, keyOf } from "../ui/keys";

export function closePanel(): void {
  panel.value = undefined;
  focusComposer();
}

/** Covers the transcript, and takes the keyboard until Escape. */
export function Panel({
  title,
  footer,
  children,
}: {
  title: string;
  footer?: ComponentChildren;
  children: ComponentChildren;
}) {
  const section = useRef<HTMLElement>(null);
  useLayoutEffect(() => section.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (keyOf(event) !== "Escape") return;
    consume(event);
    closePanel();
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls what has the focus.
    <section ref={section} class="layer panel" aria-label={title} tabIndex={0} onKeyDown={onKeyDown}>
      <div class="panel-head">
        <h1>{title}</h1>
        <IconButton icon="close" label={t("Close")} onClick={closePanel} />
      </div>
      <div class="panel-body">{children}</div>
      {footer && <div class="panel-foot stack">{footer}</div>}
    </section>
  );
}
