import type { ComponentChildren } from "preact";
import { Icon } from "./controls";

interface CalloutProps {
  level: "info" | "warning" | "error";
  icon?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export const Callout = ({ level, icon = level, actions, children }: CalloutProps) => (
  <div class={`callout ${level}`}>
    <Icon name={icon} />
    <div class="stack">
      <p class="verbatim">{children}</p>
      {actions && <div class="actions">{actions}</div>}
    </div>
  </div>
);
