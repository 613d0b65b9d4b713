import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import { PathFinder, type SlashCommand, type Workspace } from "../core";
import { oneLine } from "./format";
import { inert } from "./inert";

/** The command or mention that ends at the cursor, with its sign. */
function wordAt(lines: string[], row: number, column: number): string {
  const before = (lines[row] ?? "").slice(0, column);
  if (row === 0 && /^\/[^\s/]*$/.test(before)) return before;
  return /(?<![\w.@-])@(?:"[^"]*|[^\s"]*)$/.exec(before)?.[0] ?? "";
}

/** Completes `/command` at the start of a message, and `@path` anywhere in it. */
export function completion(workspace: Workspace, commands: () => Promise<SlashCommand[]>): AutocompleteProvider {
  const finder = new PathFinder(workspace);

  async function itemsFor(word: string): Promise<AutocompleteItem[]> {
    if (word.startsWith("/"))
      return (await commands())
        .filter(({ name }) => `/${name}`.toLowerCase().startsWith(word.toLowerCase()))
        .map(({ name, hint = "", description }) => ({
          value: inert(`/${name}`),
          label: inert(oneLine(`/${name} ${hint}`)),
          description: inert(oneLine(description)),
        }));
    const paths = word ? await finder.find(word.replace(/^@"?/, "")) : [];
    return paths
      .filter((path) => !/["\n\t]/.test(path) && inert(path) === path)
      .map((path) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
  }

  return {
    async getSuggestions(lines, row, column) {
      const prefix = wordAt(lines, row, column);
      return { prefix, items: await itemsFor(prefix).catch(() => []) };
    },
    applyCompletion(lines, row, column, { value }) {
      const line = lines[row] ?? "";
      // After a folder, the user may go on to a name inside it.
      const head = line.slice(0, column - wordAt(lines, row, column).length) + value + (value.endsWith("/") ? "" : " ");
      return { lines: lines.with(row, head + line.slice(column)), cursorLine: row, cursorCol: head.length };
    },
  };
}
