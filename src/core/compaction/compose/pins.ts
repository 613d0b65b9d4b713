import { estimateTokens } from "../../base/tokens";
import type { ChatState } from "../../context/chat-state";
import { copiedBy } from "../../context/items";
import { fromCarryover, fromUser } from "../../context/markers";
import type { Entry, Part } from "../../journal/entries";
import { entryText, replyText } from "../../journal/entry-text";
import type { Plan } from "../plan";
import { pastMessage } from "./dialogue";

export interface Pin {
  id: number;
  /** What the user wrote, or what the agent or a tool said. */
  words: string;
  /** What else is kept with the words, or says whose they are. */
  frame: { user: true; attached: string } | { user: false; title: string };
}

/** Nothing, for an entry that cannot be pinned. */
export function pinOf(entry: Entry | undefined): Pin | undefined {
  if (entry?.type === "user") {
    const words = entry.sent ?? entry.text;
    return { id: entry.id, words, frame: { user: true, attached: entryText({ ...entry, text: "" }).trim() } };
  }
  if (entry?.type === "result")
    return {
      id: entry.id,
      words: entry.text,
      frame: { user: false, title: `output of ${entry.tool} ${entry.target}` },
    };
  if (entry?.type !== "assistant") return undefined;
  const words = replyText(entry);
  return { id: entry.id, words, frame: { user: false, title: "a message of yours" } };
}

export const plainPinText = ({ words, frame }: Pin): string =>
  frame.user
    ? `Pinned by the user: their message\n${words}\n${frame.attached}`.trim()
    : `Pinned by the user: ${frame.title}\n${words}`;

function pinText(pin: Pin): string {
  if (!pin.frame.user) return fromCarryover("pin", plainPinText(pin));
  const attached = pin.frame.attached && `\n${fromCarryover("attachment", pin.frame.attached)}`;
  return fromUser(pin.id, "pinned", pin.words) + attached;
}

export const pinPart = (pin: Pin): Part => ({
  kind: "pins",
  text: pinText(pin),
  holds: [pin.id],
  ...(pin.frame.user && { unpinned: pastMessage(pin.id, pin.words) }),
});

export const pinTokens = (pin: Pin): number => estimateTokens(pinText(pin));

export const pinsOf = (state: ChatState): Pin[] =>
  [...state.window.pins].sort((a, b) => a - b).flatMap((id) => pinOf(state.journal.get(id)) ?? []);

/** The pins that a compaction has to bring along: its own, and those whose copy it covers. */
export function pinnedIn(state: ChatState, plan: Plan): Pin[] {
  const copied = plan.covered.flatMap(({ entry }) => copiedBy(entry));
  return pinsOf(state).filter(({ id }) => (id >= plan.from && id <= plan.through) || copied.includes(id));
}

/** Pins made after their text was cleared or summarised, or while its summary waited to be swapped in. */
export function missingPins(state: ChatState): Pin[] {
  const { pins, items } = state.window;
  if (pins.size === 0) return [];
  const held = new Set(items.flatMap((item) => (item.cleared ? [] : [item.entry.id, ...copiedBy(item.entry)])));
  return [...pins].flatMap((id) => (held.has(id) ? [] : (pinOf(state.journal.get(id)) ?? [])));
}
