import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { setUnfolded, unfolded } from "../state/store";
import { Icon } from "./controls";

/** The subagent whose transcript is being drawn. */
export const AgentContext = createContext<string | undefined>(undefined);

export interface Fold {
  open: boolean;
  toggle(): void;
}

/** Closed at first. `name` need only be unique within one transcript. */
export function useFold(name: string): Fold {
  const agent = useContext(AgentContext);
  const key = agent ? `${agent}/${name}` : name;
  const open = unfolded.value.has(key);
  return { open, toggle: () => setUnfolded(key, !open) };
}

export const FoldButton = ({ fold, title, children }: { fold: Fold; title?: string; children: ComponentChildren }) => (
  <button type="button" class="fold" title={title} aria-expanded={fold.open} onClick={fold.toggle}>
    {children}
    <Icon name={`${fold.open ? "chevron-down" : "chevron-right"} chevron`} />
  </button>
);
