// What a journal stores. A line that does not fit its schema is damaged.
import * as z from "zod/mini";
import { EFFORTS, PERMISSION_MODES } from "../base/settings";
import { type Bill, IMAGE_TYPES, type ReplyBlock, type ToolSpec } from "../models/messages";

/** Raised whenever an older version could misread a journal. */
export const FORMAT = 2;

const [text, number, flag] = [z.string(), z.number(), z.optional(z.literal(true))];
const texts = z.array(text);
const maybe = z.optional;
const entry = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** The SHA-256 name of a file in the chat's `blobs` folder. */
export type BlobRef = string;

const toolSpec: z.ZodMiniType<ToolSpec> = z.object({
  name: text,
  description: text,
  input_schema: z.looseObject({ type: z.literal("object") }),
});

const replyBlock: z.ZodMiniType<ReplyBlock> = z.discriminatedUnion("type", [
  entry("text", { text }),
  entry("reasoning", { text, provider: text, data: z.unknown() }),
  entry("tool_use", { id: text, name: text, input: z.unknown() }),
]);

const bill: z.ZodMiniType<Bill> = z.object({
  model: text,
  input: number,
  cacheRead: number,
  cacheWrite: number,
  output: number,
  cost: number,
  unpriced: z.optional(z.enum(["tokens", "quota"])),
});

/** Running totals, stored with each bill so that opening a chat need not add up its whole history. */
const tally = z.object({
  cost: number,
  /** All input tokens, cached or not. */
  input: number,
  cacheRead: number,
  /** When the server's cache of this chat expires, in milliseconds since 1970. 0 if it has none. */
  warmUntil: number,
  /** What models with no known price have used. A cached token counts as a tenth. */
  unpricedTokens: z.optional(number),
  quotaRequests: z.optional(number),
});

/** An image or a PDF. */
const media = z.object({
  label: text,
  mediaType: z.enum([...IMAGE_TYPES, "application/pdf"]),
  blob: text,
  bytes: number,
  tokens: number,
});

const attachment = z.discriminatedUnion("kind", [
  // `full` is the whole of it, when `text` was cut.
  z.object({ kind: z.literal("text"), label: text, text, full: maybe(text) }),
  z.extend(media, { kind: z.literal("image"), mediaType: z.enum(IMAGE_TYPES) }),
]);

const prompt = {
  text,
  /** What the model got instead, when `text` alone would not fit the window. */
  sent: maybe(text),
  attachments: maybe(z.array(attachment)),
};

/** What a tool did. Paths are absolute. */
const facts = z.object({
  read: maybe(text),
  changed: maybe(text),
  /** The change, for the user to read. */
  diff: maybe(z.object({ added: number, removed: number, lines: texts, cut: maybe(z.boolean()) })),
  /** A hash of the file as the model saw it. */
  version: maybe(text),
  /** The first and last line of each stretch that was read or edited. */
  ranges: maybe(z.array(z.tuple([number, number]))),
  command: maybe(z.object({ line: text, exitCode: number })),
  skill: maybe(text),
  /** The name of the subagent's folder under `agents`. */
  agent: maybe(text),
});

const TRIGGERS = ["auto", "manual", "overflow", "resume"] as const;
const sizes = { tokensBefore: number, tokensAfter: number };

const memoryItem = z.object({
  /** `I1` for an instruction, `D1` for a decision, `P1` for an open problem. */
  id: text,
  text,
  /** The message that it quotes. */
  source: maybe(number),
  /** The user added or reworded it, so no summary may change it. */
  byUser: flag,
});

/** What one summary did to the memory. `unmatched` are quotations that the user never wrote. */
const memoryChanges = z.object({
  added: z.array(memoryItem),
  reworded: z.array(z.extend(memoryItem, { was: text })),
  retired: z.array(z.extend(memoryItem, { why: maybe(text) })),
  unmatched: texts,
});

/** In the order in which they are sent. The dialogue is last, so that a summary sets neither language nor task. */
export const PART_KINDS = [
  ...(["intro", "rules", "catalogue", "notes", "summary", "memory"] as const),
  ...(["facts", "files", "skills", "hooks", "pins", "dialogue"] as const),
];

/** One piece of the text that stands in for the compacted messages, exactly as sent. */
const part = z.object({
  kind: z.enum(PART_KINDS),
  text,
  /** The rules files that it holds. */
  names: maybe(texts),
  /** The entries that it holds word for word. */
  holds: maybe(z.array(number)),
  /** What is sent in place of a pin once it is unpinned. */
  unpinned: maybe(text),
});

/** What a card says about a compaction besides its summary. */
const report = z.object({
  /** Entries kept word for word: the user's messages and pins. */
  kept: z.array(z.object({ id: number, excerpt: text })),
  /** Paths read again from disk. */
  reread: texts,
  /** Sentences on what was shortened, masked or left to `recall`. */
  dropped: texts,
});

/** What the user can revise of a compaction. `carried` is every item in force, older ones included. */
const remembered = { summary: text, carried: z.array(memoryItem), parts: z.array(part) };

const NOTICE_ACTIONS = [
  ...(["continue", "set-key", "select-model", "use-alternative-model"] as const),
  ...(["compact", "new-chat", "settings", "context", "setup"] as const),
];

const body = z.discriminatedUnion("type", [
  // What every request starts with. The latest one counts.
  entry("chat", { format: number, workspace: text, system: text, tools: z.array(toolSpec) }),
  // The user's own words and nothing else, so that they can be quoted. `queued` is the entry that this delivers.
  entry("user", { origin: z.enum(["prompt", "steer", "answer", "refusal"]), ...prompt, queued: maybe(number) }),
  entry("assistant", {
    content: z.array(replyBlock),
    /** The chat's model at the time. `bill` names the one that answered. */
    model: text,
    /** The last entry when the request was sent. */
    after: number,
    bill,
    tally,
    /** Our uncalibrated estimate of the request that `bill` counted. */
    estimate: number,
    /** Stop or a limit ended the reply early. */
    cut: flag,
    /** Another agent wrote it. */
    imported: flag,
  }),
  entry("result", {
    callId: text,
    tool: text,
    /** The path, command or query, in one line. */
    target: text,
    /** As sent to the model. */
    text,
    /** The whole output, when `text` leaves some of it out. */
    full: maybe(text),
    media: maybe(z.array(media)),
    outcome: z.enum(["done", "failed", "refused", "interrupted"]),
    /** Never cleared: skill bodies and subagent reports. */
    keep: flag,
    facts: maybe(facts),
  }),
  // Text that Carryover, not the user, adds to the context.
  entry("context", {
    source: z.enum([
      ...(["rules", "scoped-rules", "notes", "skills", "skill", "mcp"] as const),
      ...(["hook", "mode", "reminder", "pin", "memory"] as const),
    ]),
    text,
    /** The rules files, skill, mode, pin or memory item that the text holds. */
    names: maybe(texts),
    /** Part of what a chat starts with, which is sent ahead of the first prompt. */
    opening: flag,
  }),
  entry("clearing", {
    /** Tool output up to this entry becomes stubs, except that of `spared`. */
    through: number,
    spared: maybe(z.array(number)),
    /** The replies whose calls go too, each step leaving a short record. */
    steps: maybe(z.array(number)),
    /** The files that compactions read again go too. */
    files: flag,
    results: number,
    trigger: z.enum([...TRIGGERS, "cold"]),
    ...sizes,
  }),
  entry("compaction", {
    trigger: z.enum(TRIGGERS),
    focus: maybe(text),
    /** The range of entries that `parts` replace. `from` is 0 unless the start of the chat stays as it is. */
    from: number,
    through: number,
    /** The last entry that the summariser saw. */
    asOf: number,
    /** Why this is a fallback, made without a model. `summary` is then the previous one, if any. */
    failure: maybe(text),
    ...remembered,
    changes: memoryChanges,
    /** The highest number given to each kind of item so far. */
    issued: z.record(text, number),
    /** The skills in use, oldest first. */
    skills: texts,
    report,
    ...sizes,
    /** US dollars, already counted by the `spend` entries of its requests. */
    cost: number,
    /** The model that wrote the summary, when it was not the chat's own and so had no cache. */
    separateModel: maybe(text),
    /** It came with an imported chat, and so holds no rules or notes. */
    imported: flag,
  }),
  // A compaction in force, as it is after the user's corrections.
  entry("revision", { target: number, ...remembered }),
  // The user added a memory item (no `was`), reworded it, or retired it (no `text`).
  entry("memory", { item: text, text: maybe(text), was: maybe(text), source: maybe(number) }),
  // What a model that saw only this compaction could tell from it, as Markdown.
  entry("check", { target: number, answer: text }),
  // Shown to the user, never to the model. `focus` is that of the compaction that its button tries again.
  entry("notice", {
    level: z.enum(["info", "warning", "error"]),
    text,
    actions: maybe(z.array(z.enum(NOTICE_ACTIONS))),
    focus: maybe(text),
    /** The path of a file with the details. */
    log: maybe(text),
  }),
  entry("choice", {
    title: maybe(text),
    model: maybe(text),
    effort: maybe(z.enum(["default", ...EFFORTS])),
    mode: maybe(z.enum(PERMISSION_MODES)),
  }),
  // A message typed during a turn. It is stored at once, and sent at the next step.
  entry("queued", prompt),
  entry("dequeued", { target: number }),
  // Voids one compaction.
  entry("undo", { target: number }),
  // Voids everything from entry `to` up to here.
  entry("rewind", { to: number }),
  // Files changed: by an edit, by the `commands` between two entries, or by a `restore` for the user. Paths are relative
  // to the workspace, and a missing version means no file. `mixed` may hold the user's changes too. With `missed`, the
  // commands ran without a snapshot.
  entry("checkpoint", {
    files: z.array(z.object({ path: text, before: maybe(text), after: maybe(text), mixed: flag })),
    commands: maybe(z.object({ from: number, to: number })),
    missed: flag,
    restore: maybe(z.enum(["files", "both", "failed"])),
  }),
  // Format 1's record of an edit. Its versions are blobs of text.
  entry("change", { path: text, before: maybe(text), after: maybe(text) }),
  entry("plan", { text, approved: z.boolean() }),
  // A summary was begun, or ended with no compaction.
  entry("summarising", { state: z.enum(["begun", "ended"]) }),
  entry("pin", { target: number, pinned: z.boolean() }),
  // Reasoning, or images and PDFs, up to this entry are no longer sent.
  entry("shed", { what: z.enum(["thinking", "images"]), through: number }),
  // The context size that a model turned out to have.
  entry("limit", {
    model: text,
    tokens: number,
    /** The server gave no figure. */
    guessed: z.boolean(),
    /** The server's count of a request that we put at `estimate`. */
    count: maybe(z.object({ counted: number, estimate: number })),
  }),
  // A request that produced no `assistant` entry.
  entry("spend", {
    reason: z.enum(["summary", "warm", "check", "handoff", "agent", "search", "discarded"]),
    bill,
    tally,
  }),
]);

export const isEntry = (value: unknown): value is Entry =>
  body.safeParse(value).success && typeof (value as Entry).at === "number";

export type EntryBody = z.infer<typeof body>;
export type BodyOf<Type extends EntryBody["type"]> = Extract<EntryBody, { type: Type }>;

/** `id` grows by one a line; `at` is in milliseconds since 1970. */
export type Entry<Body extends EntryBody = EntryBody> = { id: number; at: number } & Body;
export type EntryOf<Type extends EntryBody["type"]> = Entry<BodyOf<Type>>;

export type ChatEntry = BodyOf<"chat">;
export type UserEntry = BodyOf<"user">;
export type AssistantEntry = BodyOf<"assistant">;
export type ResultEntry = BodyOf<"result">;
export type ContextEntry = BodyOf<"context">;
export type CheckpointEntry = BodyOf<"checkpoint">;
export type ClearingEntry = BodyOf<"clearing">;
export type CompactionEntry = BodyOf<"compaction">;
export type NoticeEntry = BodyOf<"notice">;
export type ChoiceEntry = BodyOf<"choice">;

export type Tally = z.infer<typeof tally>;
export type StoredMedia = z.infer<typeof media>;
export type Attachment = z.infer<typeof attachment>;
export type Facts = z.infer<typeof facts>;
export type Trigger = CompactionEntry["trigger"];
export type MemoryItem = z.infer<typeof memoryItem>;
export type MemoryChanges = z.infer<typeof memoryChanges>;
export type Part = z.infer<typeof part>;
export type PartKind = Part["kind"];
export type CompactionReport = z.infer<typeof report>;
export type NoticeAction = (typeof NOTICE_ACTIONS)[number];
