// Questions to the model about the chat. Neither they nor their answers enter the conversation.
import { t } from "@vscode/l10n";
import { callModel, recordSpend, replyText, requestFor } from "../agent/call-model";
import type { Scope } from "../agent/scope";
import { PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { handoverText } from "../compaction/handover";
import { is, textBlock } from "../context/items";
import { fromCarryover } from "../context/markers";
import { messagesOf, readMarks } from "../context/request";
import type { CheckEntry } from "../journal/entries";

const INTERNAL = "This is an internal request, not from the user. Call no tools.";

const CHECK = `${INTERNAL} From the text above alone, answer in three short paragraphs, in the user's language, each beginning with its English label. Write UNKNOWN where the text does not say.
NEXT: what comes next?
SETTLED: what has been decided?
OPEN: what is still unsolved?`;

const HANDOFF = `${INTERNAL} Write the opening prompt for a new chat that will see nothing of this one, as the user would write it, in their language. State the goal, the user's standing rules word for word, what was learned, the files that matter and the next steps. Leave out items that have an id such as D1 or P1. Answer with the prompt alone.`;

async function askAside(
  scope: Scope,
  question: string,
  reason: "check" | "handoff",
  signal: AbortSignal,
): Promise<string> {
  const { state, meter, settings } = scope;
  await meter.describe(settings().model);
  const { items, open } = state.window;
  const whole = open.size > 0 ? items.slice(0, items.findLastIndex(is("assistant"))) : items;
  const request = {
    ...requestFor(scope),
    messages: messagesOf(whole, textBlock(fromCarryover("request", question))),
    cache: { lifetime: settings().cacheLifetime, at: readMarks(state.window) },
  };
  const reply = await callModel(scope, request, {
    signal,
    tries: 3,
    suits: (model) => meter.inputLimit(model).limit >= meter.tokens(),
  });
  recordSpend(scope, reason, reply.bill);
  const text = replyText(reply).trim();
  if (!text || reply.stop !== "complete") throw new PlainError(t("The model gave no usable answer. Try again."));
  return maskSecrets(text);
}

/** What a fresh model makes of the window. */
export async function checkWindow(
  scope: Scope,
  signal: AbortSignal,
): Promise<Pick<CheckEntry, "next" | "settled" | "open">> {
  const pieces = (await askAside(scope, CHECK, "check", signal)).split(
    /^[\s#*_-]*(NEXT|SETTLED|OPEN)[*_]*(?:[:：]|$)[*_]*/im,
  );
  const answer = (label: string) => {
    const at = pieces.findIndex((piece, index) => index % 2 === 1 && piece.toUpperCase() === label);
    const text = at < 0 ? "" : (pieces[at + 1] ?? "").trim();
    return /^\W*UNKNOWN\W*$/i.test(text) ? "" : text;
  };
  return { next: answer("NEXT"), settled: answer("SETTLED"), open: answer("OPEN") };
}

/** The model writes the prompt, and the carried items are added by code. */
export async function draftHandoff(scope: Scope, focus: string | undefined, signal: AbortSignal): Promise<string> {
  const { window } = scope.state;
  if (!window.items.some((item) => is("assistant")(item) || is("compaction")(item)))
    throw new PlainError(t("There is nothing to hand off yet."));
  const summary = await askAside(
    scope,
    focus ? `${HANDOFF}\nThe new chat is for: ${focus}` : HANDOFF,
    "handoff",
    signal,
  );
  const carried = window.compactions.flatMap(({ entry }) => entry.carried);
  return carried.length > 0 ? handoverText({ summary, carried }).trim() : summary;
}
