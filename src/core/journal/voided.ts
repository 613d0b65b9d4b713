import type { EntryOf } from "./entries";
import type { Journal } from "./journal";

/** Tells which entries a rewind took out of the conversation. A rewind that was itself rewound takes out nothing. */
export function voidedBy(journal: Journal): (id: number) => boolean {
  const rewinds: EntryOf<"rewind">[] = [];
  const voided = (id: number) => rewinds.some((rewind) => rewind.to <= id && id < rewind.id);
  for (const rewind of journal.latest("rewind")) if (!voided(rewind.id)) rewinds.push(rewind);
  return voided;
}
