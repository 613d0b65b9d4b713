import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./controls";
import { consume, stepThrough } from "./keys";

export interface MenuItem {
  label: string;
  detail?: string;
  icon?: string;
  /** Makes the item one of a set of choices. */
  checked?: boolean;
  run(): void;
}

interface MenuProps {
  label: string;
  class: string;
  items: MenuItem[];
  children: ComponentChildren;
}

export function Menu({ label, class: className, items, children }: MenuProps) {
  const trigger = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        ref={trigger}
        type="button"
        class={className}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={open}
        // Taking the focus would close an open menu, only for the click to open it again.
        onMouseDown={(event) => open && event.preventDefault()}
        onClick={() => setOpen(!open)}
      >
        {children}
      </button>
      {open && trigger.current && (
        <Popup label={label} items={items} anchor={trigger.current} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

const GAP = 4;

function Popup({
  label,
  items,
  anchor,
  onClose,
}: Pick<MenuProps, "label" | "items"> & { anchor: HTMLElement; onClose(): void }) {
  const popup = useRef<HTMLDivElement>(null);
  const buttons = () => [...(popup.current?.querySelectorAll("button") ?? [])];
  useLayoutEffect(() => {
    const element = popup.current;
    if (!element) return;
    // The top layer is not clipped by the scrolling transcript.
    element.showPopover();
    const [from, { width, height }] = [anchor.getBoundingClientRect(), element.getBoundingClientRect()];
    const top = from.bottom + height + GAP < innerHeight ? from.bottom + GAP : from.top - height - GAP;
    element.style.top = `${Math.max(GAP, top)}px`;
    element.style.left = `${Math.max(GAP, Math.min(from.left, innerWidth - width - GAP))}px`;
    buttons()[
      Math.max(
        0,
        items.findIndex((item) => item.checked),
      )
    ]?.focus();
  }, []);
  const leave = () => {
    anchor.focus();
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const next = stepThrough(event.key, buttons().indexOf(event.target as HTMLButtonElement), items.length);
    if (next !== undefined) buttons()[next]?.focus();
    else if (event.key === "Escape" || event.key === "Tab") leave();
    else return;
    consume(event);
  };
  const onFocusOut = (event: FocusEvent) => popup.current?.contains(event.relatedTarget as Node | null) || onClose();
  return (
    <div
      ref={popup}
      class="menu"
      role="menu"
      aria-label={label}
      popover="manual"
      onKeyDown={onKeyDown}
      onFocusOut={onFocusOut}
    >
      {items.map(({ label, detail, icon, checked, run }) => (
        <button
          key={label}
          type="button"
          tabIndex={-1}
          {...(checked === undefined ? { role: "menuitem" } : { role: "menuitemradio", "aria-checked": checked })}
          onMouseMove={(event) => event.currentTarget.focus()}
          onClick={() => {
            leave();
            run();
          }}
        >
          <Icon name={checked ? "check" : (icon ?? "blank")} />
          <span>
            {label}
            {detail && <small>{detail}</small>}
          </span>
        </button>
      ))}
    </div>
  );
}
