import { t } from "@vscode/l10n";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PricedAttachment } from "../../src/protocol";
import { mentionOf } from "../state/draft";
import { call } from "../state/host";
import { Icon } from "../ui/controls";
import type { Trigger } from "./completion";

export interface Suggestion {
  /** What replaces the typed word. */
  word: string;
  label: string;
  hint?: string;
  detail: string;
  icon?: string;
  attachment?(): Promise<PricedAttachment>;
}

const MAX_SUGGESTIONS = 50;

export async function suggestionsFor({ sign, query }: Trigger): Promise<Suggestion[]> {
  const typed = query.toLowerCase();
  if (sign === "/") {
    const commands = (await call("slashCommands")).map(({ name, hint, description }) => {
      const word = `/${name.replace(/^\//, "")}`;
      return { word, label: word, hint, detail: description };
    });
    const rank = ({ word }: Suggestion) => word.toLowerCase().indexOf(typed);
    return commands.filter((command) => rank(command) >= 0).sort((a, b) => rank(a) - rank(b));
  }
  const paths = (await call("findPaths", query)).slice(0, MAX_SUGGESTIONS).map((path): Suggestion => {
    const name = path.lastIndexOf("/", path.length - 2) + 1;
    return {
      word: mentionOf(path),
      label: path.slice(name),
      detail: path.slice(0, name),
      icon: path.endsWith("/") ? "folder" : "file",
      attachment: () => call("price", { kind: "path", path }),
    };
  });
  if (!"problems".startsWith(typed)) return paths;
  const problems = {
    word: "@problems",
    label: t("Problems"),
    detail: t("Errors and warnings"),
    icon: "warning",
    attachment: () => call("problems"),
  };
  return typed.length > 3 || !typed ? [problems, ...paths] : [...paths, problems];
}

export const LIST_ID = "suggestions";
export const optionId = (at: number): string => `suggestion-${at}`;

interface ListProps {
  suggestions: Suggestion[];
  active: number;
  onPick(suggestion: Suggestion): void;
}

/** The focus stays in the composer, whose keys move through this list. */
export function SuggestionList({ suggestions, active, onPick }: ListProps) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: "nearest" });
  }, [active]);
  return (
    <div ref={list} id={LIST_ID} class="suggestions" role="listbox" aria-label={t("Suggestions")} tabIndex={0}>
      {suggestions.map((suggestion, at) => (
        <div
          key={suggestion.word}
          id={optionId(at)}
          class={suggestion.icon ? "item" : "item two-line"}
          role="option"
          tabIndex={-1}
          aria-selected={at === active}
          onMouseDown={(event) => {
            event.preventDefault();
            onPick(suggestion);
          }}
        >
          {suggestion.icon && <Icon name={suggestion.icon} />}
          <span>
            {suggestion.label} {suggestion.hint && <span class="hint">{suggestion.hint}</span>}
          </span>{" "}
          <span class="clip hint">{suggestion.detail}</span>
        </div>
      ))}
    </div>
  );
}
