// A webview's messages are input like any other: nothing reaches a chat before its shape is checked here.
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { EFFORTS, PERMISSION_MODES, PlainError } from "../../core";
import type { HostApi, HostMethod } from "../../protocol";

/** Each method of `HostApi`, which may also answer later. */
export type Handlers = {
  [Method in HostMethod]: (
    ...args: Parameters<HostApi[Method]>
  ) => ReturnType<HostApi[Method]> | PromiseLike<ReturnType<HostApi[Method]>>;
};

const text = z.string();
const id = z.int().check(z.nonnegative());
const maybe = z.optional;
const pixels = z.int().check(z.positive());

const attachment = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("path"), path: text }),
  z.object({ kind: z.literal("text"), label: text, text }),
  z.object({
    kind: z.literal("image"),
    label: text,
    mediaType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
    base64: text,
    width: pixels,
    height: pixels,
  }),
]);
const priced = z.object({ attachment, label: text, tokens: z.number() });
const compactOptions = z.object({ focus: maybe(text), from: maybe(id), upTo: maybe(id) });

type Shapes<Values extends unknown[]> = { [At in keyof Values]-?: z.ZodMiniType<Values[At]> };

const ARGUMENTS: { [Method in HostMethod]: Shapes<Parameters<HostApi[Method]>> } = {
  send: [z.object({ text, attachments: maybe(z.array(attachment)) })],
  resend: [id, text],
  saveDraft: [text, z.object({ text: maybe(text), attachments: maybe(z.array(priced)) })],
  stop: [],
  unqueue: [id],
  answer: [id, z.object({ accepted: z.boolean(), text: maybe(text), edited: maybe(text), always: maybe(z.boolean()) })],
  draftReason: [id, text],
  reviewEdit: [id],
  noticeAction: [
    z.enum([
      "continue",
      "set-key",
      "select-model",
      "use-alternative-model",
      "compact",
      "new-chat",
      "settings",
      "setup",
      "context",
    ]),
    maybe(text),
  ],
  adviceAction: [z.enum(["compact", "clear-output", "new-chat", "select-model", "settings", "notes"])],
  openFolder: [],
  manageTrust: [],
  earlierRows: [id],
  agentRows: [text, maybe(id)],
  openPath: [text],
  existingPath: [z.array(text)],
  openLink: [text],
  openOutput: [id, maybe(text)],
  copy: [text],
  setMode: [z.enum(PERMISSION_MODES)],
  setEffort: [z.enum([...EFFORTS, "default"])],
  selectModel: [],
  connectModel: [],
  slashCommands: [],
  setupReport: [],
  findPaths: [text],
  price: [attachment],
  problems: [],
  previewCompaction: [compactOptions],
  compact: [compactOptions],
  cancelCompaction: [],
  editSummary: [id],
  undoCompaction: [id],
  redoCompaction: [id, text],
  checkSummary: [id],
  memory: [],
  addItem: [z.enum(["I", "D", "P"]), text],
  rewordItem: [text, text],
  retire: [text],
  saveToNotes: [text],
  pin: [id, z.boolean()],
  resume: [z.enum(["summary", "full"])],
  contextReport: [],
  showRequest: [],
  rewind: [maybe(id)],
  changedFiles: [],
  openDiff: [text],
  revertFile: [text],
  stopJob: [id],
  jobOutput: [id],
  stopAgent: [text],
  takeOver: [],
};

const envelope = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["ready", "focus"]) }),
  z.object({ type: z.literal("call"), id: z.number(), method: z.unknown(), args: z.unknown() }),
]);

/** Undefined if it is not one of our messages at all. */
export const readMessage = (message: unknown) => envelope.safeParse(message).data;

export async function dispatch(handlers: Handlers, method: unknown, args: unknown): Promise<unknown> {
  const name = (typeof method === "string" ? method.slice(0, 40) : "?") as HostMethod;
  const malformed = () => new PlainError(t('The chat view sent a malformed request, "{0}". Nothing was done.', name));
  if (!Object.hasOwn(ARGUMENTS, name) || !Array.isArray(args)) throw malformed();
  const checked = (ARGUMENTS[name] as z.ZodMiniType[]).map((shape, at) => {
    // An undefined argument crosses as null.
    const result = shape.safeParse(args[at] ?? undefined);
    if (!result.success) throw malformed();
    return result.data;
  });
  return (handlers[name] as (...args: unknown[]) => unknown)(...checked);
}
