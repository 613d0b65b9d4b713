const MAX_DESCRIPTION_CHARACTERS = 1536;
/** With very many entries, every description is shortened so that all are listed in about this much. */
const CATALOGUE_CHARACTERS = 16_000;

/** The line with which each skill or subagent is listed for the model. */
export function catalogueLines<Entry extends { name: string; description: string }>(
  entries: Entry[],
): Map<Entry, string> {
  const total = entries.reduce((sum, one) => sum + Math.min(one.description.length, MAX_DESCRIPTION_CHARACTERS), 0);
  const share = total > CATALOGUE_CHARACTERS ? CATALOGUE_CHARACTERS / entries.length : total;
  const each = Math.min(share, MAX_DESCRIPTION_CHARACTERS);
  return new Map(entries.map((entry) => [entry, `- ${entry.name}: ${shorten(entry.description, each)}`]));
}

export const shorten = (text: string, characters: number): string =>
  text.length > characters ? `${text.slice(0, characters).toWellFormed()}…` : text;

/** Sorts out those whose name, in any letter case, an earlier one has taken. `replaced` gives each one's winner. */
export function firstOfEachName<Entry extends { name: string }>(entries: Entry[]) {
  const byName = new Map<string, Entry>();
  const replaced = new Map<Entry, Entry>();
  for (const entry of new Set(entries)) {
    const first = byName.get(entry.name.toLowerCase());
    if (first) replaced.set(entry, first);
    else byName.set(entry.name.toLowerCase(), entry);
  }
  return { kept: [...byName.values()], replaced };
}
