import { t } from "@vscode/l10n";
import { exactTokens, excerpt } from "../base/text";
import { entryText, replyText } from "../journal/entry-text";
import { copiedBy, type Item, isCall, sharesOf } from "./items";
import { kindOf } from "./kinds";
import type { Meter } from "./meter";
import type { Category } from "./usage";

export interface Occupant {
  id: number;
  label: string;
  category: Category;
  /** The server's. */
  tokens: number;
}

function labelOf({ entry }: Item): string {
  if (entry.type === "result") return excerpt(`${entry.tool} ${entry.target}`);
  if (entry.type === "context")
    return entry.names?.length && kindOf(entry.source).category === "rules"
      ? excerpt(entry.names.join(", "))
      : kindOf(entry.source).label;
  if (entry.type !== "assistant") return excerpt(entryText(entry));
  const tools = entry.content.filter(isCall).map(({ name }) => name);
  return excerpt(replyText(entry)) || (tools.length > 0 ? t("Call: {0}", excerpt(tools.join(", "))) : t("Thinking"));
}

function occupantsOf(item: Item): (Omit<Occupant, "label"> & { label(): string })[] {
  const { entry } = item;
  return sharesOf(item).map(([category, tokens], at) => {
    const part = entry.type === "compaction" ? entry.parts[at] : undefined;
    const [pin = entry.id] = part?.kind === "pins" || !part ? copiedBy(part ?? entry) : [];
    const label = () => (part ? excerpt(part.names?.join(", ") || kindOf(part.kind).label) : labelOf(item));
    return { id: pin, label, category, tokens };
  });
}

/** The `count` largest things in the window, largest first. A pin's copy has the id of what is pinned. */
export function largestOccupants(meter: Meter, count: number): Occupant[] {
  return meter.state.window.items
    .flatMap(occupantsOf)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, count)
    .map((one) => ({ ...one, label: one.label(), tokens: meter.scaled(one.tokens) }));
}

/** A sentence that names what takes the most room, repeats of one file or command added up. */
export function whatFills(meter: Meter): string {
  const totals = new Map([[t("the system prompt and tools"), meter.scaled(meter.fixedTokens)]]);
  for (const { label, tokens } of largestOccupants(meter, 200)) totals.set(label, (totals.get(label) ?? 0) + tokens);
  const top = [...totals].sort((a, b) => b[1] - a[1]).slice(0, 3);
  return t("Most room is taken by: {0}.", top.map(([label, tokens]) => `${label} (${exactTokens(tokens)})`).join(", "));
}
