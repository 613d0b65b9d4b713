import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { expanded, setExpanded } from "../state/store";
import { Icon } from "./controls";

/** The subagent whose transcript is being drawn. */
export const AgentContext = createContext<string | undefined>(undefined);

export interface Disclosure {
  open: boolean;
  toggle(): void;
}

export const disclosureKey = (agent: string | undefined, name: string): string => (agent ? `${agent}/${name}` : name);

/** Closed at first. `name` need only be unique within one transcript. */
export function useDisclosure(name: string): Disclosure {
  const key = disclosureKey(useContext(AgentContext), name);
  const open = expanded.value.has(key);
  return { open, toggle: () => setExpanded(key, !open) };
}

export const DisclosureButton = ({
  disclosure,
  title,
  children,
}: {
  disclosure: Disclosure;
  title?: string;
  children: ComponentChildren;
}) => (
  <button type="button" class="disclosure" title={title} aria-expanded={disclosure.open} onClick={disclosure.toggle}>
    {children}
    <Icon name={`${disclosure.open ? "chevron-down" : "chevron-right"} chevron`} />
  </button>
);
