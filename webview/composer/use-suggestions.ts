import { useEffect, useRef, useState } from "preact/hooks";
import { useQuery } from "../state/use-query";
import { stepThrough } from "../ui/keys";
import type { Trigger } from "./completion";
import { type Suggestion, suggestionsFor } from "./suggestions";

/** The list for the word at the caret, and the keys that work it. */
export function useSuggestions(trigger: Trigger | undefined, pick: (suggestion: Suggestion) => void) {
  const typed = trigger && trigger.sign + trigger.query;
  const [moved, setMoved] = useState({ typed, active: 0 });
  const [dismissed, setDismissed] = useState<string>();
  const { value, loading } = useQuery(async () => (trigger ? suggestionsFor(trigger) : []), typed);
  const suggestions = typed && typed !== dismissed ? (value ?? []) : [];
  const active = moved.typed === typed ? moved.active : 0;

  // Enter pressed ahead of the list must not pick from the one for an earlier word.
  const pickWhenLoaded = useRef<string>(undefined);
  useEffect(() => {
    if (!typed) setDismissed(undefined);
    if (loading) return;
    if (typed && pickWhenLoaded.current === typed && suggestions[0]) pick(suggestions[0]);
    pickWhenLoaded.current = undefined;
  }, [typed, loading]);

  /** Whether the key was the list's. */
  const onKey = (key: string): boolean => {
    const chosen = suggestions[active];
    if (!chosen) return false;
    const next = stepThrough(key, active, suggestions.length);
    // A command that is typed out in full needs no completing.
    if (
      key === "Enter" &&
      trigger?.sign === "/" &&
      (chosen.word === typed || (loading && suggestions.some(({ word }) => word === typed)))
    )
      return false;
    if (next !== undefined) setMoved({ typed, active: next });
    else if (key === "Escape") setDismissed(typed);
    else if (key !== "Enter" && key !== "Tab") return false;
    else if (loading) pickWhenLoaded.current = typed;
    else pick(chosen);
    return true;
  };
  return { suggestions, active, onKey };
}
