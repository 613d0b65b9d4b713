// The earlier turns as the user's words and the agent's closing replies: a short answer means nothing without them.
import { t } from "@vscode/l10n";
import { excerpt, sum } from "../../base/text";
import { estimateTokens, headWithin, tailWithin } from "../../base/tokens";
import type { ChatState } from "../../context/chat-state";
import { isCall } from "../../context/items";
import { fromCarryover, fromUser, recallHint } from "../../context/markers";
import type { CompactionReport, Entry, EntryOf, Part } from "../../journal/entries";
import { blockText, replyText } from "../../journal/entry-text";
import type { Line } from "../../journal/journal";
import { voidedBy } from "../../journal/voided";
import { capOutput } from "../../tools/cap-output";

/** A message up to this long may have been typed. It is not cut until the replies have been. */
const TYPED_TOKENS = 250;
/** What is left of a paste, and of a reply, before either is left out. */
const STUB_TOKENS = { paste: 50, reply: 120 };
const MIN_PASTE_LINES = 5;
const MAX_ATTACHMENT_TOKENS = 300;
const MAX_CALL_TOKENS = 200;
const MAX_NAMED = 20;

const STATUS = {
  prompt: "past",
  steer: "said during the work, and handled",
  answer: "past, answering a question",
  refusal: "past, refusing a call",
};

export type Utterance = { id: number; text: string } & (
  | { by: "agent" }
  /** `about` is the call that was answered or refused. `current`: the request that is not finished. */
  | { by: "user"; status: string; current?: boolean; about?: string; attachments: { label: string; text?: string }[] }
);

/** What was said in a range of the journal, pins aside. Only the entries beside the user's messages are read. */
export function dialogueIn(state: ChatState, { from, through }: { from: number; through: number }): Utterance[] {
  const { journal, window } = state;
  const voided = voidedBy(journal);
  const lines = journal.lines.filter(({ id, type }) => ["user", "assistant", "result"].includes(type) && !voided(id));
  const currentId = state.unfinished && state.standing("user").findLast(({ origin }) => origin === "prompt")?.id;
  const said = new Map<number, Utterance>();

  /** The entries next to position `at`, in one direction, up to the user's next message. */
  function* beside(at: number, step: 1 | -1): Generator<Entry> {
    for (let next = at + step; lines[next] && lines[next]?.type !== "user"; next += step) {
      const entry = journal.read(lines[next] as Line);
      if (entry) yield entry;
    }
  }
  function keepWords(entries: Iterable<Entry>): void {
    for (const entry of entries) {
      const text = entry.type === "assistant" && replyText(entry).trim();
      if (text) return void said.set(entry.id, { by: "agent", id: entry.id, text });
    }
  }
  function callBefore(at: number): string | undefined {
    const [result] = beside(at, 1);
    const line = lines.findLast(({ type }, position) => position < at && type === "assistant");
    const reply = line && journal.read(line);
    if (result?.type !== "result" || reply?.type !== "assistant") return undefined;
    const call = reply.content.filter(isCall).find(({ id }) => id === result.callId);
    return call && excerpt(blockText(call), MAX_CALL_TOKENS);
  }

  const lastReplyId = lines.findLast(({ type }) => type === "assistant")?.id ?? 0;
  for (const [at, line] of lines.entries()) {
    const entry = line.type === "user" && line.id >= from ? journal.read(line) : undefined;
    if (entry?.type !== "user") continue;
    if (entry.origin === "prompt") keepWords(beside(at, -1));
    if (entry.id > through) break;
    if (entry.origin === "steer") keepWords(beside(at, 1));
    const current = entry.id === currentId || (entry.origin === "steer" && entry.id > lastReplyId);
    const about = entry.origin === "answer" || entry.origin === "refusal" ? callBefore(at) : undefined;
    said.set(entry.id, userUtterance(entry, current, about));
  }
  if (!state.unfinished) keepWords(beside(lines.length, -1));
  return [...said.values()]
    .filter(({ id }) => id >= from && id <= through && !window.pins.has(id))
    .sort((a, b) => a.id - b.id);
}

function userUtterance(entry: EntryOf<"user">, current: boolean, about?: string): Utterance {
  const attachments = (entry.attachments ?? []).map((one) => ({
    label: one.label,
    text: one.kind === "text" && estimateTokens(one.text) <= MAX_ATTACHMENT_TOKENS ? one.text : undefined,
  }));
  const status = current ? "current request, unless a later message replaces it" : STATUS[entry.origin];
  return { by: "user", id: entry.id, text: entry.text, status, current, about, attachments };
}

function render(one: Utterance): string {
  if (one.by === "agent") return fromCarryover("your-reply", one.text);
  const attached = one.attachments.map(({ label, text }) =>
    fromCarryover("attachment", text === undefined ? `${excerpt(label)} (${recallHint(one.id)})` : `${label}\n${text}`),
  );
  return [
    ...(one.about ? [fromCarryover("your-call", one.about)] : []),
    fromUser(one.id, one.status, one.text),
    ...attached,
  ].join("\n");
}

/** A past message of the user, cut to what may have been typed. */
export const pastMessage = (id: number, text: string): string =>
  fromUser(id, STATUS.prompt, capOutput(text, TYPED_TOKENS, recallHint(id)));

interface Limits {
  /** All is made to fit this, as far as cutting and leaving out replies goes. */
  tokens: number;
  /** Only past this are the user's messages left out. */
  max: number;
  replies: number;
}

/** Over budget, long pastes and code blocks shrink first, then old replies, and short typed messages last. */
export function dialoguePart(dialogue: Utterance[], limits: Limits, report: CompactionReport): Part[] {
  const sized = (now: Utterance | undefined) => ({ now, tokens: now ? estimateTokens(render(now)) : 0 });
  const all = dialogue.map((whole) => ({ whole, ...sized(whole) }));
  type Slot = (typeof all)[number];
  const [users, replies] = [
    all.filter(({ whole }) => whole.by === "user"),
    all.filter(({ whole }) => whole.by === "agent"),
  ];
  const total = (slots: Slot[]) => sum(slots, ({ tokens }) => tokens);

  /** Makes `slots` smaller, oldest first, until `excess` tokens are saved. */
  function shrink(slots: Slot[], excess: number, smaller: (now: Utterance, whole: Utterance) => Utterance | undefined) {
    let left = excess;
    for (const slot of slots) {
      if (left <= 0) return;
      const next = sized(slot.now && smaller(slot.now, slot.whole));
      if (next.tokens >= slot.tokens) continue;
      left -= slot.tokens - next.tokens;
      Object.assign(slot, next);
    }
  }
  const cutTo = (tokens: number) => (now: Utterance, whole: Utterance) => ({
    ...now,
    text: capOutput(whole.text, tokens, recallHint(whole.id)),
  });
  const over = (limit = limits.tokens) => total(all) - limit;
  const repliesOver = () => Math.max(over(), total(replies) - limits.replies);
  const past = users.filter(({ whole }) => whole.by === "user" && !whole.current);
  const pastes = past.filter(
    ({ whole: { text }, tokens }) => tokens > 2 * STUB_TOKENS.paste && text.split("\n").length >= MIN_PASTE_LINES,
  );
  const spare = (slots: Slot[]) => slots.filter((slot) => slot !== users.at(-1));

  // Each long message gets an even share of what the rest leaves.
  const level = (slots: Slot[], room: number) =>
    levelFor(
      slots.map(({ tokens }) => tokens),
      room - total(all) + total(slots),
    );
  shrink(past, Infinity, cutTo(level(past, limits.tokens + Math.max(0, total(replies) - limits.replies))));
  shrink(replies, repliesOver(), (now) => ({
    ...now,
    text: now.text.replace(/^```.*\n[\s\S]*?^```/gm, `[code; ${recallHint(now.id)}]`),
  }));
  shrink(replies, repliesOver(), (now) => ({ ...now, text: bothEnds(now) }));
  shrink(spare(pastes), over(), cutTo(STUB_TOKENS.paste));
  shrink(spare(past), over(), (now) =>
    now.by === "user" ? { ...now, attachments: now.attachments.map(({ label }) => ({ label })) } : now,
  );
  shrink(replies.slice(0, -1), repliesOver(), () => undefined);
  const current = users.filter((slot) => !past.includes(slot));
  shrink(current, over(limits.max), cutTo(Math.max(level(current, limits.max), limits.tokens / 2)));
  shrink(spare(pastes), over(limits.max), () => undefined);
  shrink(spare(past), over(limits.max), () => undefined);

  for (const { whole, now } of users) {
    const words = excerpt(whole.text);
    if (!now) report.dropped.push(t("Your message was left to recall: {0}", words));
    else if (now.text === whole.text) report.kept.push({ id: whole.id, excerpt: words });
    else report.dropped.push(t("Your long message was shortened: {0}", words));
  }
  const cutReplies = replies.filter(({ whole, now }) => now?.text !== whole.text).length;
  if (cutReplies > 0) report.dropped.push(t("{0} older replies were shortened or left to recall.", cutReplies));
  const gone = users.filter(({ now }) => !now).map(({ whole }) => whole.id);
  const pointer = `(${gone.length} older messages of the user are left out; recall id ${gone.slice(-MAX_NAMED).join(", ")})`;
  const text = [...(gone.length > 0 ? [pointer] : []), ...all.flatMap(({ now }) => (now ? render(now) : []))].join(
    "\n",
  );
  const holds = all.filter(
    ({ whole, now }) => now?.text === whole.text && !(whole.by === "user" && whole.attachments.length > 0),
  );
  return text ? [{ kind: "dialogue", text, holds: holds.map(({ whole }) => whole.id) }] : [];
}

/** A reply says at its start what was done, and asks at its end. */
const bothEnds = ({ id, text }: Utterance): string =>
  `${headWithin(text, STUB_TOKENS.reply / 3)} […${recallHint(id)}…] ${tailWithin(text, (STUB_TOKENS.reply * 2) / 3)}`;

/** The size to which the longest messages must be cut for all to fit. */
function levelFor(sizes: number[], tokens: number): number {
  let left = tokens;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const level = Math.floor(left / (sizes.length - at));
    if (size > level) return Math.max(TYPED_TOKENS, level);
    left -= size;
  }
  return Infinity;
}
