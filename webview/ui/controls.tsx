// The only module that imports @vscode-elements/elements, so that the library can be swapped in one place.
import "@vscode-elements/elements/dist/vscode-button/index.js";
import { t } from "@vscode/l10n";
import { type ButtonHTMLAttributes, type ComponentChildren, h } from "preact";
import { useState } from "preact/hooks";
import { act } from "../state/host";

export const Icon = ({ name }: { name: string }) => <span class={`codicon codicon-${name}`} aria-hidden="true" />;

export const Spinner = () => <Icon name="loading spin" />;

interface ButtonProps {
  secondary?: boolean;
  title?: string;
  /** If it gives a promise, the button is busy until that settles. */
  onClick(): unknown;
  children: ComponentChildren;
}

export function Button({ secondary, title, onClick, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const click = ({ detail: clicks }: MouseEvent) => {
    // By the second click of a double-click, another button may have taken this one's place.
    const result = busy || clicks > 1 ? undefined : onClick();
    if (!(result instanceof Promise)) return;
    setBusy(true);
    void result.finally(() => setBusy(false));
  };
  // The element clicks on these keys but lets them through, to scroll the page or type into the next field.
  const onKeyDown = (event: KeyboardEvent) => (event.key === " " || event.key === "Enter") && event.preventDefault();
  return h(
    "vscode-button",
    { secondary, title, onClick: click, onKeyDown, "aria-busy": busy },
    busy && <Spinner />,
    children,
  );
}

type IconButtonProps = { icon: string; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export const IconButton = ({ icon, label, ...rest }: IconButtonProps) => (
  <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
    <Icon name={icon} />
  </button>
);

const COPIED_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    setCopied(await act("copy", text));
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={copied ? t("Copied") : label} onClick={copy} />;
}

/** It has no address of its own, so nothing can navigate: the host decides what opens. */
export function Link({ title, onOpen, children }: { title?: string; onOpen(): void; children: ComponentChildren }) {
  const open = (event: Event) => {
    event.preventDefault();
    // VS Code follows any anchor whose click reaches the body.
    event.stopPropagation();
    onOpen();
  };
  return (
    // biome-ignore lint/a11y/useValidAnchor: unlike a button, an anchor wraps with the sentence around it.
    <a href="#" title={title} onClick={open}>
      {children}
    </a>
  );
}

export const PathLink = ({ path, children }: { path: string; children?: ComponentChildren }) => (
  <Link title={t("Open {0}", path)} onOpen={() => act("openPath", path)}>
    {children ?? path}
  </Link>
);

/** Text in the editor's font. It may scroll, so the keyboard can reach it. */
export const Preformatted = ({ class: className, children }: { class?: string; children: ComponentChildren }) =>
  h("pre", { class: className, tabIndex: 0 }, children);
