// Questions to the model about the chat. Neither they nor their answers enter the conversation.
import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { excerpt } from "../base/text";
import { memoryOf } from "../compaction/memory/corrections";
import { memoryText } from "../compaction/memory/items";
import { type Item, is, textBlock } from "../context/items";
import { fromCarryover } from "../context/markers";
import { messagesOf, readMarks, requestOf } from "../context/request";
import { replyText } from "../journal/entry-text";

const INTERNAL = "This is an internal request, not from the user. Call no tools.";

const CHECK = `${INTERNAL} From the text above alone, answer three questions, each in a short paragraph under a bold label, in the user's language. Say so where the text does not tell you.
What comes next?
What has been decided?
What is still unsolved?`;

const HANDOFF = `${INTERNAL} Write the opening prompt for a new chat that will see nothing of this one, as the user would write it, in their language. State the goal, the user's standing rules word for word, what was learned, the files that matter and the next steps. Leave out items that have an id such as I1, D1 or P1: they are added for you. Put the prompt in <prompt></prompt> tags.`;

type Asker = Pick<Agent, "meter" | "caller">;

async function askAside(
  { meter, caller }: Asker,
  items: Item[],
  question: string,
  reason: "check" | "handoff",
  signal: AbortSignal,
) {
  const { state } = meter;
  await meter.describe();
  const marks = readMarks(state.window).filter((mark) => items.some(({ blocks }) => blocks.includes(mark)));
  const request = {
    ...requestOf(meter),
    messages: messagesOf(items, textBlock(fromCarryover("request", question))),
    cache: { lifetime: meter.settings().cacheLifetime, at: marks },
  };
  const suits = (model: typeof meter.model) => meter.inputLimit(model).limit >= meter.tokens();
  const reply = await caller.send(request, { signal, tries: 3, suits });
  state.recordSpend(reason, reply.bill);
  const text = replyText(reply).trim();
  if (!text || reply.stop !== "complete") throw new PlainError(t("The model gave no usable answer. Try again."));
  return maskSecrets(text);
}

/** What a model makes of one compaction, with none of the messages before or after it. */
export const checkCompaction = (asker: Asker, compaction: Item, signal: AbortSignal): Promise<string> =>
  askAside(asker, [compaction], CHECK, "check", signal);

/** The model writes the prompt, and the memory is added by code. */
export async function draftHandoff(asker: Asker, focus: string | undefined, signal: AbortSignal): Promise<string> {
  const { window } = asker.meter.state;
  const { items, open } = window;
  if (!items.some((item) => is("assistant")(item) || is("compaction")(item)))
    throw new PlainError(t("There is nothing to hand off yet."));
  const answered = open.size > 0 ? items.slice(0, items.findLastIndex(is("assistant"))) : [...items];
  const answer = await askAside(
    asker,
    answered,
    focus ? `${HANDOFF}\nThe new chat is for: ${focus}` : HANDOFF,
    "handoff",
    signal,
  );
  // Only the tags tell a draft from a refusal.
  const draft = /<prompt>([\s\S]*)<\/prompt>/i.exec(answer)?.[1]?.trim();
  if (!draft) throw new PlainError(t("The model wrote no draft. It said: {0}", excerpt(answer, 60)));
  return [draft, memoryText(memoryOf(window))].filter(Boolean).join("\n\n");
}
