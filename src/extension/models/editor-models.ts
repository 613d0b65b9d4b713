import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import {
  ABOUT_MEDIA,
  Billing,
  completionUsage,
  fitRequest,
  hasMedia,
  ModelError,
  type ModelInfo,
  type ModelPort,
  type ModelRequest,
  messageOf,
  overflowIn,
  parseInput,
  ReplyDraft,
  splitModelId,
  watchStream,
} from "../../core";
import { editorMessages } from "./editor-messages";

/** VS Code states only a model's input limit. This much more is declared for the reply, which leaves that limit whole. */
const REPLY_TOKENS = 4096;
/** For a model whose provider is not there yet. It is described again when VS Code's models change. */
const GUESSED_INPUT = 128_000;
/** A provider hands over a call only when it is whole, and VS Code may first wait for the user's consent. */
const PATIENCE_S = 600;
/** What the models behind any provider take. */
const CALL_IDS = /^[\w-]{1,40}$/;

export const quotaWarning = (): string =>
  t("Every step of a turn is a request of its own, and each may use your quota with this model's provider.");

const idOf = ({ vendor, id }: vscode.LanguageModelChat): string => `vscode:${vendor}/${id}`;

function infoOf(id: string, model?: vscode.LanguageModelChat): ModelInfo {
  const input = model?.maxInputTokens ?? GUESSED_INPUT;
  const maxReplyTokens = Math.min(REPLY_TOKENS, Math.floor(input / 4));
  return {
    id,
    name: model?.name ?? id,
    contextTokens: input + maxReplyTokens,
    maxReplyTokens,
    source: model ? "server" : "guess",
    thinking: "none",
    efforts: [],
    quota: true,
  };
}

/** Asking for a vendor's models has its provider list them again, so one that was found is kept. */
const known = new Map<string, vscode.LanguageModelChat>();
const billing = new Billing();

async function find(id: string): Promise<vscode.LanguageModelChat | undefined> {
  if (known.has(id)) return known.get(id);
  const [vendor] = splitModelId(id).name.split("/");
  for (const model of await vscode.lm.selectChatModels({ vendor })) known.set(idOf(model), model);
  return known.get(id);
}

/** VS Code's own language models, such as Copilot's. They need no key, and state no price. */
export const editorModels: ModelPort = {
  list: async () => (await vscode.lm.selectChatModels()).map((model) => infoOf(idOf(model), model)),
  describe: async (id) => infoOf(id, await find(id).catch(() => undefined)),

  async send(given, options) {
    const { id, name } = given.model;
    // There is no cache to renew.
    if (given.maxTokens === 0)
      return {
        content: [],
        stop: "length",
        bill: { model: id, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 },
      };
    if (given.serverSummary)
      throw new ModelError("invalid", t("Only Claude models have server compaction."), { malformed: true });
    options.onNotice?.(`${name}: ${quotaWarning()}`);
    const request = fitRequest(given, { callIds: CALL_IDS }, options.onNotice);
    const draft = new ReplyDraft(options);
    try {
      await watchStream((signal) => converse(request, draft, signal), draft, PATIENCE_S, options);
      return { ...draft.reply(), bill: billing.billOf(request, draft.usageSoFar()) };
    } catch (error) {
      known.delete(id);
      throw options.signal.aborted || error instanceof ModelError ? error : classify(error, request);
    }
  },
};

async function* converse(request: ModelRequest, draft: ReplyDraft, signal: AbortSignal): AsyncGenerator<void> {
  const { id } = request.model;
  const model = await find(id);
  if (!model)
    throw new ModelError(
      "unavailable",
      t("VS Code has no model {0} now. Sign in to its provider, or select another.", id),
    );
  const tools = request.tools.map(({ name, description, input_schema }) => ({
    name,
    description,
    inputSchema: input_schema,
  }));
  const justification = `${t("Carryover sends your chat and the files that it reads to this model.")} ${quotaWarning()}`;
  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  signal.addEventListener("abort", () => cancellation.cancel());
  try {
    const response = await model.sendRequest(editorMessages(request), { tools, justification }, cancellation.token);
    for await (const part of response.stream) {
      signal.throwIfAborted();
      read(part, draft);
      yield;
    }
    if (!draft.usage?.input) draft.count({ input: await countInput(model, request) });
    draft.stop = "complete";
  } finally {
    cancellation.dispose();
  }
}

function read(part: unknown, draft: ReplyDraft): void {
  const last = draft.parts.at(-1);
  if (part instanceof vscode.LanguageModelToolCallPart)
    draft.open({ type: "tool_use", id: part.callId, name: part.name, text: JSON.stringify(part.input ?? {}) });
  else if (part instanceof vscode.LanguageModelTextPart)
    draft.write(last?.type === "text" ? last : draft.open({ type: "text", text: "" }), part.value);
  else if (part instanceof vscode.LanguageModelDataPart && part.mimeType === "usage")
    draft.count(completionUsage(parseInput(new TextDecoder().decode(part.data)) ?? {}));
}

/** For a provider that reports no usage. 0 leaves it to our own estimate. */
function countInput(model: vscode.LanguageModelChat, { system, tools, messages }: ModelRequest): Thenable<number> {
  const texts = messages
    .flatMap(({ content }) => content)
    .map((block) => {
      if (block.type === "tool_use") return JSON.stringify(block.input);
      return block.type === "text" || block.type === "tool_result" ? block.text : "";
    });
  return model.countTokens([system, JSON.stringify(tools), ...texts].join("\n")).then(undefined, () => 0);
}

function classify(error: unknown, request: ModelRequest): ModelError {
  const { model, maxTokens } = request;
  const said = messageOf(error);
  const name = error instanceof Error ? error.name : "";
  const message = t("{0} failed: {1}", model.name, said);
  const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
  if (name === "ChatRateLimited" || /rate.?limit/i.test(said)) return new ModelError("rate", message);
  if (name === "ChatQuotaExceeded" || /quota/i.test(said))
    return new ModelError("billing", t("Your quota for {0} is used up: {1}", model.name, said));
  const overflow = overflowIn(said, maxTokens);
  if (overflow) return new ModelError("overflow", message, overflow);
  if (code === "NoPermissions" || code === "NotFound") return new ModelError("unavailable", message);
  if (code === "Blocked") return new ModelError("rate", message);
  if (ABOUT_MEDIA.test(said) && hasMedia(request)) return new ModelError("media", message);
  if (/overloaded|time.?out|timed out|network|fetch failed|ECONN|\b5\d\d\b/i.test(said))
    return new ModelError("transient", message);
  // Trying smaller requests on a guess would use up quota.
  return new ModelError("invalid", message, { malformed: true });
}
