import type { BetaMessage, BetaRawMessageStreamEvent } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { t } from "@vscode/l10n";
import { Billing } from "./billing";
import { classifyError } from "./classify-error";
import type { Endpoint } from "./endpoint";
import type { Bill } from "./messages";
import { tableModels } from "./model-table";
import { ModelError, type ModelInfo, type ModelPort, type ModelRequest, type Reply, type SendOptions } from "./port";
import { ReplyBuilder } from "./reply-builder";
import { requestJson } from "./request-body";
import { sdkClient } from "./sdk-client";
import { type Ask, askModel, listedModels } from "./server-metadata";

const COMPACTION_BETA = "compact-2026-09-04";
const METADATA_TIMEOUT_MS = 3000;
const LIST_TIMEOUT_MS = 15_000;

/** Ollama cuts a prompt down to its context size and answers as if all were well. */
function refuseTruncated({ contextTokens: limit }: ModelInfo, bill: Bill): void {
  if (bill.input + bill.cacheRead + bill.cacheWrite !== limit) return;
  throw new ModelError("overflow", t("The server cut the request down to its context of {0} tokens.", limit), {
    limit,
  });
}

/** The model port on any server that speaks the Messages API. */
export class MessagesApi implements ModelPort {
  readonly #client: ReturnType<typeof sdkClient>;
  readonly #billing: Billing;
  readonly #described = new Map<string, Promise<ModelInfo>>();
  /** Models that have answered since the server was last found down. */
  readonly #answered = new Set<string>();
  /** The memory of the last body that a server has read to its end. */
  #spare: ArrayBufferLike | undefined;

  constructor(private readonly endpoint: Endpoint) {
    this.#client = sdkClient(endpoint);
    this.#billing = new Billing(endpoint.official);
  }

  async list(): Promise<ModelInfo[]> {
    const options = { query: { limit: 1000 }, timeout: LIST_TIMEOUT_MS };
    const json = await this.#client.get("/v1/models", options).catch((thrown: unknown) => {
      const error = classifyError(thrown, this.endpoint);
      if (error.kind !== "unavailable") throw error;
    });
    const listed = listedModels(json);
    return listed.length > 0 ? listed : tableModels();
  }

  describe(id: string): Promise<ModelInfo> {
    const ask: Ask = (path, post) =>
      (post ? this.#client.post(path, post) : this.#client.get(path, { timeout: METADATA_TIMEOUT_MS })).catch(
        (thrown: unknown) => {
          // A server that is not up yet is asked again next time.
          if (classifyError(thrown, this.endpoint).kind === "unreachable") this.#described.delete(id);
        },
      );
    const info = this.#described.get(id) ?? askModel(id, ask, this.endpoint.official);
    this.#described.set(id, info);
    return info;
  }

  async send(request: ModelRequest, { signal, onDelta }: SendOptions): Promise<Reply> {
    const builder = new ReplyBuilder(onDelta);
    const beta = request.serverSummary === undefined ? undefined : COMPACTION_BETA;
    const body = requestJson(request, this.#spare);
    this.#spare = undefined;
    const options = {
      body,
      headers: { "content-type": "application/json", "anthropic-beta": beta },
      signal,
    };
    try {
      if (request.maxTokens === 0) {
        const { usage } = await this.#client.post<BetaMessage>("/v1/messages", options);
        return { content: [], stop: "length", bill: this.#billing.billOf(request, usage) };
      }
      type Events = AsyncIterable<BetaRawMessageStreamEvent>;
      const sent = this.#client.post<Events>("/v1/messages", { ...options, stream: true });
      const { data: events, response } = await sent.withResponse();
      for await (const event of events) builder.add(event);
      if (!builder.usage() && !response.headers.get("content-type")?.includes("event-stream"))
        throw new ModelError(
          "invalid",
          t("{0} does not answer as a Messages API. Check the base URL.", this.endpoint.url),
        );
      const reply = builder.reply();
      this.#spare = body.buffer;
      const bill = this.#billing.billOf(request, builder.usage() ?? {});
      refuseTruncated(request.model, bill);
      this.#reconsider(request.model);
      return { ...reply, bill };
    } catch (thrown) {
      const usage = builder.usage();
      const error = classifyError(thrown, this.endpoint, request, usage !== undefined);
      if (usage) error.details.bill = this.#billing.billOf(request, usage);
      if (error.kind === "unreachable") {
        // It may come back with another context size.
        this.#described.clear();
        this.#answered.clear();
      }
      throw error;
    }
  }

  /** A local server may know a model's size only once the first request has loaded it. */
  #reconsider({ id, source }: ModelInfo): void {
    if (source === "guess" && !this.#answered.has(id)) this.#described.delete(id);
    this.#answered.add(id);
  }
}
