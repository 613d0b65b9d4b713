import { onTestFinished } from "vitest";
import { type EntryBody, FORMAT } from "../../src/core/journal/entries";
import { Journal } from "../../src/core/journal/journal";

/** A journal in `folder` that starts with these entries, and stays open until the test ends. */
export function journalWith(folder: string, bodies: EntryBody[], { workspace = "/project", at = 1000 } = {}): Journal {
  const journal = new Journal(folder, "create");
  onTestFinished(() => journal.close());
  journal.append({ type: "chat", format: FORMAT, workspace, system: "You are a coding agent.", tools: [] }, at);
  for (const body of bodies) journal.append(body, at);
  return journal;
}
