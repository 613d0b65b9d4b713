import { statSync } from "node:fs";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { sum } from "../base/text";
import { estimateTokens, imageTokens } from "../base/tokens";
import type { ChatState } from "../context/chat-state";
import type { Meter } from "../context/meter";
import type { Blobs } from "../journal/blobs";
import type { Attachment, UserEntry } from "../journal/entries";
import { withoutOwnSecrets } from "../permissions/known-secrets";
import { capOutput } from "../tools/cap-output";
import { measureImage } from "../tools/read-media";
import { toolPath } from "../tools/tool-path";
import { filesUnder } from "../workspace/ripgrep";
import type { Workspace } from "../workspace/workspace";
import type { Prompt, PromptAttachment } from "./view";

/** The API's own limits. */
const MAX_IMAGE = { megabytes: 10, pixels: 8000 };
const MAX_PROMPT_MEGABYTES = 50;
const MAX_LISTED_FILES = 500;
const POINTER = "recall finds the rest";

export const attachmentTokens = (attachment: Attachment): number =>
  attachment.kind === "image" ? attachment.tokens : estimateTokens(attachment.text);

/** A path becomes the text or the image that it names. */
async function loaded(
  attachment: PromptAttachment,
  workspace: Workspace,
): Promise<Exclude<PromptAttachment, { kind: "path" }>> {
  if (attachment.kind !== "path") return attachment;
  const path = toolPath(workspace, attachment.path);
  const label = workspace.label(path);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const { files } = await filesUnder(workspace, [label], new AbortController().signal);
    const listed = files
      .sort()
      .slice(0, MAX_LISTED_FILES)
      .filter((file) => !workspace.ignored(file));
    const more = files.length > MAX_LISTED_FILES ? [`[${files.length - MAX_LISTED_FILES} more]`] : [];
    return { kind: "text", label: `${label}/`, text: [...listed, ...more].join("\n") };
  }
  const bytes = /\.(png|jpe?g|gif|webp)$/i.test(path) && workspace.readBytes(path);
  if (bytes) {
    const image = await measureImage(bytes);
    if (!image) throw new PlainError(t("{0} could not be read as an image.", label));
    return { kind: "image", label, base64: bytes.toString("base64"), ...image };
  }
  const text = await workspace.readText(path);
  if (text === undefined) throw new PlainError(t("There is no file {0}.", label));
  return { kind: "text", label, text: withoutOwnSecrets(path, text) };
}

function checkedImage(image: Extract<PromptAttachment, { kind: "image" }>) {
  if (image.base64.length > MAX_IMAGE.megabytes * 2 ** 20 || Math.max(image.width, image.height) > MAX_IMAGE.pixels)
    throw new PlainError(
      t(
        "{0} is too large: an image may have {1} MB once encoded, and {2} pixels a side.",
        image.label,
        MAX_IMAGE.megabytes,
        MAX_IMAGE.pixels,
      ),
    );
  return { label: image.label, tokens: imageTokens(image.width, image.height) };
}

export async function priceAttachment(
  attachment: PromptAttachment,
  workspace: Workspace,
): Promise<{ label: string; tokens: number }> {
  const content = await loaded(attachment, workspace);
  return content.kind === "image"
    ? checkedImage(content)
    : { label: content.label, tokens: estimateTokens(content.text) };
}

async function stored(state: ChatState, workspace: Workspace, given: PromptAttachment): Promise<Attachment> {
  const attachment = await loaded(given, workspace);
  if (attachment.kind === "text") return attachment;
  const [checked, bytes] = [checkedImage(attachment), Buffer.from(attachment.base64, "base64")];
  state.create();
  return {
    kind: "image",
    ...checked,
    mediaType: attachment.mediaType,
    blob: state.journal.blobs.put(bytes),
    bytes: bytes.length,
  };
}

/** A prompt as it is stored. What would not fit the window is cut for the model, and kept whole for `recall`. */
export async function storedPrompt(
  meter: Meter,
  workspace: Workspace,
  prompt: Prompt,
): Promise<Pick<UserEntry, "text" | "sent" | "attachments">> {
  const { text } = prompt;
  if (text.length > MAX_PROMPT_MEGABYTES * 2 ** 20)
    throw new PlainError(
      t("A message may have {0} MB. Put the text in a file, and name the file.", MAX_PROMPT_MEGABYTES),
    );
  const whole = await Promise.all(
    (prompt.attachments ?? []).map((attachment) => stored(meter.state, workspace, attachment)),
  );
  const budget = meter.budgets().prompt;
  const sent = capOutput(text, budget, POINTER);
  let left =
    Math.max(budget - estimateTokens(sent), budget / 4) - sum(whole, (one) => (one.kind === "image" ? one.tokens : 0));
  // Smallest first, so that each large one gets an even share of what the small ones leave.
  const texts = whole.filter((one) => one.kind === "text").sort((a, b) => a.text.length - b.text.length);
  const cut = new Map<Attachment, Attachment>();
  for (const [at, one] of texts.entries()) {
    const part = capOutput(one.text, left / (texts.length - at), POINTER);
    left -= estimateTokens(part);
    if (part !== one.text) cut.set(one, { ...one, text: part, full: meter.state.store(one.text) });
  }
  if (sent !== text || cut.size > 0)
    meter.state.notify(
      "info",
      t("Your message is too long for the context. The model gets its start and end, and can look up the rest."),
    );
  return {
    text,
    ...(sent !== text && { sent }),
    ...(whole.length > 0 && { attachments: whole.map((one) => cut.get(one) ?? one) }),
  };
}

/** Stored messages as one prompt that can be edited and sent again. */
export function draftOf(messages: Pick<UserEntry, "text" | "attachments">[], blobs: Blobs): Prompt {
  const attachments = messages.flatMap(({ attachments = [] }) =>
    attachments.map((one): PromptAttachment => {
      if (one.kind === "text")
        return { kind: "text", label: one.label, text: one.full ? blobs.text(one.full) : one.text };
      // Its size serves only to count its tokens again.
      const side = Math.round(Math.sqrt(one.tokens)) * 28;
      const base64 = blobs.bytes(one.blob).toString("base64");
      return { kind: "image", label: one.label, mediaType: one.mediaType, base64, width: side, height: side };
    }),
  );
  return { text: messages.map(({ text }) => text).join("\n\n"), ...(attachments.length > 0 && { attachments }) };
}
