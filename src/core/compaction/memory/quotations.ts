// Finds a quotation in the messages exactly, ignoring only case, spacing and the kind of quotation mark.
import type { ChatState } from "../../context/chat-state";
import { type Item, is } from "../../context/items";
import { replyText } from "../../journal/entry-text";

const MARKS = "\"'`‘’“”„«»「」『』";
const IS_MARK = new RegExp(`[${MARKS}]`);
const QUOTED = /"([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」/g;
const OUTERMOST = new RegExp(`[${MARKS}](.+)[${MARKS}]`, "s");
/** A shorter quotation in a decision is a name, which says little about where the decision was made. */
const MIN_SOURCE_CHARACTERS = 8;
/** Longer than any instruction, and short enough to search for. */
const MAX_QUOTATION_CHARACTERS = 4000;

export interface Message {
  id: number;
  text: string;
}

/** Oldest first. */
export interface Quotable {
  user: Message[];
  agent: Message[];
}

export const quotableIn = (state: ChatState, shown: Item[]): Quotable => ({
  user: state.standing("user"),
  agent: shown.filter(is("assistant")).map(({ entry }) => ({ id: entry.id, text: replyText(entry) })),
});

/** The latest message that holds `quotation`, with the words as they were written there. */
function find(quotation: string, messages: Message[]): Message | undefined {
  const characters = [...quotation.replace(/\s+/g, "")];
  if (characters.length > MAX_QUOTATION_CHARACTERS || !/[\p{L}\p{N}]/u.test(quotation)) return undefined;
  const each = characters.map((one) => (IS_MARK.test(one) ? `[${MARKS}]` : one.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")));
  // Not from the middle of a word: "safe" is no quotation of "unsafe".
  const [start, end] = [
    /^[a-z\d]/i.test(quotation) ? "(?<![a-z\\d])" : "",
    /[a-z\d]$/i.test(quotation) ? "(?![a-z\\d])" : "",
  ];
  const pattern = new RegExp(start + each.join("\\s*") + end, "iu");
  for (const { id, text } of messages.toReversed()) {
    const [words] = pattern.exec(text) ?? [];
    if (words) return { id, text: words };
  }
  return undefined;
}

const quotationsIn = (line: string): string[] => [...line.matchAll(QUOTED)].map(([whole]) => whole.slice(1, -1).trim());

/** What the user said, if `line` is their words, or all that it quotes is. A remark beside a quotation is left out. */
export function findInstruction(line: string, { user }: Quotable): Message | undefined {
  const whole = find(line, user) ?? find(OUTERMOST.exec(line)?.[1]?.trim() ?? "", user);
  if (whole) return whole;
  const parts = quotationsIn(line).map((quotation) => find(quotation, user));
  if (parts.length === 0 || !parts.every((part) => part !== undefined)) return undefined;
  return { id: Math.max(...parts.map(({ id }) => id)), text: parts.map(({ text }) => text).join(" … ") };
}

/** The message that an item quotes. */
export function findSource(line: string, { user, agent }: Quotable): number | undefined {
  const telling = quotationsIn(line).filter(({ length }) => length >= MIN_SOURCE_CHARACTERS);
  return telling.map((quotation) => find(quotation, user) ?? find(quotation, agent)).find(Boolean)?.id;
}
