import type { Journal } from "./journal";

const TITLE_CHARACTERS = 60;

/** The name that the user gave the chat, else the start of its first prompt. */
export function titleOf(journal: Journal): string {
  for (const { title } of journal.latest("choice")) if (title) return title;
  for (const line of journal.lines) {
    const entry = line.type === "user" ? journal.read(line) : undefined;
    const title = entry?.type === "user" && titleFrom(entry.text.trim() || (entry.attachments?.[0]?.label ?? ""));
    if (title) return title;
  }
  return "";
}

function titleFrom(prompt: string): string {
  const start = prompt.slice(0, TITLE_CHARACTERS * 20).replace(/[\s\p{Cc}]+/gu, " ");
  const characters = [...start.trim()];
  const title = characters.slice(0, TITLE_CHARACTERS).join("");
  return characters.length > TITLE_CHARACTERS ? `${title.trimEnd()}…` : title;
}
