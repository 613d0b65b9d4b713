import type { Journal } from "./journal";

/** Tells which entries a rewind took out of the conversation. */
export function voidedBy(journal: Journal): (id: number) => boolean {
  const rewinds = journal.all("rewind");
  return (id) => rewinds.some((rewind) => rewind.to <= id && id < rewind.id);
}
