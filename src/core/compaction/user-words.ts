import { t } from "@vscode/l10n";
import { excerpt } from "../base/text";
import { estimateTokens } from "../base/tokens";
import { fromUser, recallHint } from "../context/markers";
import type { CompactionReport, EntryOf } from "../journal/entries";
import { capOutput } from "../tools/cap-output";
import { newestWithin } from "./fit";

/** A message up to this long is something that the user typed, not pasted, and is kept whole or not at all. */
const TYPED_TOKENS = 250;
const FRAME_TOKENS = 25;
const MAX_NAMED = 20;

export interface UserWords {
  messages: EntryOf<"user">[];
  /** Messages from this id on belong to the request that is not finished. */
  currentFrom: number;
  /** Long pastes shrink to fit this, and only past `most` are whole messages left out. */
  tokens: number;
  most: number;
}

const ORIGINS = { prompt: "", steer: "", answer: ", answering a question", refusal: ", refusing a call" };

/** The size to which the longest messages must be cut for all to fit. */
function levelFor(sizes: number[], tokens: number): number {
  let left = tokens - sizes.length * FRAME_TOKENS;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const level = Math.floor(left / (sizes.length - at));
    if (size > level) return Math.max(TYPED_TOKENS, level);
    left -= size;
  }
  return Infinity;
}

/** The user's messages, word for word as far as the budget goes. */
export function userWordsText({ messages, currentFrom, tokens, most }: UserWords, report: CompactionReport): string {
  const level = levelFor(
    messages.map(({ text }) => estimateTokens(text)),
    tokens,
  );
  const all = messages.map((message) => {
    const text = capOutput(message.text, level, recallHint(message.id));
    const status = message.id >= currentFrom ? "current request, unless a later message replaces it" : "past";
    const labels = message.attachments?.map(({ label }) => excerpt(label).replaceAll("<", "&lt;")).join(", ");
    const attached = labels ? `\n(attached: ${labels}; ${recallHint(message.id)})` : "";
    return {
      message,
      whole: text === message.text,
      line: fromUser(message.id, status + ORIGINS[message.origin], text) + attached,
    };
  });
  const fitting = newestWithin(all, most, ({ line }) => line);
  const isCurrent = ({ message }: (typeof all)[number]) => message.id === currentFrom || message === messages.at(-1);
  const kept = all.filter((one) => fitting.includes(one) || isCurrent(one));
  for (const one of all) {
    const words = excerpt(one.message.text);
    if (!kept.includes(one)) report.dropped.push(t("Your message was left to recall: {0}", words));
    else if (one.whole) report.kept.push({ id: one.message.id, excerpt: words });
    else report.dropped.push(t("Your long message was shortened: {0}", words));
  }
  const left = all.filter((one) => !kept.includes(one)).map(({ message }) => message.id);
  const pointer = `(${left.length} older messages of the user are left out; recall id ${left.slice(-MAX_NAMED).join(", ")})`;
  return [...(left.length > 0 ? [pointer] : []), ...kept.map(({ line }) => line)].join("\n");
}
