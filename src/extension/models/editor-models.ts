import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ReplyBlock } from "../../core";
import {
  estimateTokens,
  ModelError,
  type ModelInfo,
  type ModelPort,
  type ModelRequest,
  messageOf,
  overflowIn,
  type Reply,
  type SendOptions,
} from "../../core";
import { editorMessages } from "./editor-messages";
import { editorModelId } from "./editor-model-id";

/** VS Code states only a model's input limit. This much more is declared for the reply, which leaves that limit whole. */
const REPLY_TOKENS = 4096;
/** For a model whose provider is not there yet. It is described again when VS Code's models change. */
const GUESSED_INPUT = 128_000;

const infoOf = (id: string, model?: vscode.LanguageModelChat): ModelInfo => ({
  id,
  name: model?.name ?? id,
  contextTokens: (model?.maxInputTokens ?? GUESSED_INPUT) + replyRoom(model?.maxInputTokens ?? GUESSED_INPUT),
  maxReplyTokens: replyRoom(model?.maxInputTokens ?? GUESSED_INPUT),
  source: model ? "server" : "guess",
  thinking: "none",
  efforts: [],
});

const replyRoom = (input: number): number => Math.min(REPLY_TOKENS, Math.floor(input / 4));

/** Asking for a vendor's models has its provider list them again, so one that was found is kept. */
const known = new Map<string, vscode.LanguageModelChat>();

async function find(id: string): Promise<vscode.LanguageModelChat | undefined> {
  const vendor = id.slice(id.indexOf(":") + 1).split("/")[0];
  for (const model of await vscode.lm.selectChatModels({ vendor })) known.set(editorModelId(model), model);
  return known.get(id);
}

/** VS Code's own language models, such as Copilot's. They need no key, and report no price and no cache. */
export const editorModels: ModelPort = {
  list: async () => (await vscode.lm.selectChatModels()).map((model) => infoOf(editorModelId(model), model)),
  describe: async (id) => infoOf(id, known.get(id) ?? (await find(id).catch(() => undefined))),

  async send(request, options) {
    const { id } = request.model;
    const { signal } = options;
    signal.throwIfAborted();
    // There is no cache to renew.
    if (request.maxTokens === 0) return { content: [], stop: "length", bill: billOf(id, 0, 0) };
    if (request.serverSummary) throw new ModelError("invalid", t("VS Code's models have no server compaction."));
    const cancellation = new vscode.CancellationTokenSource();
    let stop = () => {};
    // Stop acts at once, even if the provider is slow to notice.
    const stopped = new Promise<never>((_, reject) => {
      stop = () => reject(signal.reason);
    });
    signal.addEventListener("abort", stop);
    try {
      return await Promise.race([stopped, converse(request, options, cancellation.token)]);
    } catch (error) {
      known.delete(id);
      throw signal.aborted || error instanceof ModelError ? error : classify(error, request);
    } finally {
      signal.removeEventListener("abort", stop);
      if (signal.aborted) cancellation.cancel();
      cancellation.dispose();
    }
  },
};

const billOf = (model: string, input: number, output: number) => ({
  model,
  input,
  output,
  cacheRead: 0,
  cacheWrite: 0,
  cost: 0,
});

async function converse(
  request: ModelRequest,
  { onDelta }: SendOptions,
  token: vscode.CancellationToken,
): Promise<Reply> {
  const { id } = request.model;
  const model = known.get(id) ?? (await find(id));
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
  const justification = t("Carryover sends your chat and the files that it reads to this model.");
  const counting = countInput(model, request);
  const response = await model.sendRequest(editorMessages(request), { tools, justification }, token);
  const content: ReplyBlock[] = [];
  for await (const part of response.stream) {
    if (token.isCancellationRequested) break;
    const last = content.at(-1);
    if (part instanceof vscode.LanguageModelToolCallPart)
      content.push({ type: "tool_use", id: part.callId, name: part.name, input: part.input });
    else if (part instanceof vscode.LanguageModelTextPart && part.value) {
      if (last?.type === "text") last.text += part.value;
      else content.push({ type: "text", text: part.value });
      onDelta?.("text", part.value);
    }
  }
  return { content, stop: "complete", bill: billOf(id, await counting, estimateTokens(JSON.stringify(content))) };
}

/** Replies carry no usage, so the provider's tokenizer counts the request's text. 0 leaves it to our own estimate. */
function countInput(model: vscode.LanguageModelChat, { system, tools, messages }: ModelRequest): Thenable<number> {
  const texts = messages
    .flatMap(({ content }) => content)
    .map((block) => {
      if (block.type === "tool_use") return JSON.stringify(block.input);
      return block.type === "text" || block.type === "tool_result" ? block.text : "";
    });
  return model.countTokens([system, JSON.stringify(tools), ...texts].join("\n")).then(undefined, () => 0);
}

function classify(error: unknown, { model, maxTokens }: ModelRequest): ModelError {
  const said = messageOf(error);
  const message = t("{0} failed: {1}", model.name, said);
  const overflow =
    overflowIn(said, maxTokens) ?? (/exceeds? (the )?(model's )?token limit/i.test(said) ? {} : undefined);
  if (overflow) return new ModelError("overflow", message, overflow);
  const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
  if (code === "NoPermissions" || code === "NotFound") return new ModelError("unavailable", message);
  if (code === "Blocked" || /rate.?limit/i.test(said)) return new ModelError("rate", message);
  const passing = /overloaded|time.?out|timed out|network|fetch failed|ECONN|\b5\d\d\b/i.test(said);
  return new ModelError(passing ? "transient" : "invalid", message);
}
