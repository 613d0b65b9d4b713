import { t } from "@vscode/l10n";
import { Billing } from "./billing";
import { catalogueModel } from "./catalogue";
import { classifyError, refusalText } from "./classify-error";
import type { Endpoint } from "./endpoint";
import { fitRequest } from "./fit-request";
import { ALL_MEDIA, type Bill } from "./messages";
import { ANY_CLAUDE, claudeOf, TABLE_IDS } from "./model-table";
import { ModelError, type ModelInfo, type ModelPort, type ModelRequest, type Reply, type SendOptions } from "./port";
import type { Protocol } from "./protocol";
import { modelId, splitModelId } from "./providers";
import { isPrivateHost } from "./proxy";
import { ReplyDraft } from "./reply-draft";
import { askModel, listedIn, type Probe, withListed } from "./server-metadata";
import { watchStream } from "./watch-stream";

const METADATA_TIMEOUT_MS = 3000;
const LIST_TIMEOUT_MS = 15_000;
/** The wait doubles after each silence, for a model that thinks long without a word. A local one may be far slower. */
const PATIENCE_S = { hosted: 180, most: 720, local: 3600 };

/** A service refuses a prompt that is too long, so a guess at its size need not err low. */
const ANY_HOSTED_MODEL = { contextTokens: 128_000, maxReplyTokens: 16_384 };

/** OpenAI lists its models for speech, images and embeddings among the rest. */
const NOT_FOR_CHAT = /embed|tts|whisper|audio|realtime|transcribe|image|dall-e|sora|moderation|davinci|babbage/;

/** What has been learned about one model at this server. */
interface Learned {
  info?: Promise<ModelInfo>;
  /** It has answered since the server was last found down. */
  answered?: boolean;
  quirks: Set<string>;
  silences: number;
}

/** The model port on a server that is reached over HTTP, in any protocol. */
export class ServerModels implements ModelPort {
  readonly #billing = new Billing();
  readonly #learned = new Map<string, Learned>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly protocol: Protocol,
  ) {}

  async list(): Promise<ModelInfo[]> {
    const { provider } = this.endpoint;
    const path = provider === "openai" ? "/v1/models" : "/v1/models?limit=1000";
    const json = await this.protocol.ask?.(path, { timeout: LIST_TIMEOUT_MS }).catch((thrown: unknown) => {
      const error = classifyError(thrown, this.endpoint);
      if (error.kind !== "unavailable") throw error;
    });
    const listed = listedIn(json).filter(({ id }) => !(this.endpoint.official && NOT_FOR_CHAT.test(id)));
    if (listed.length > 0 || provider === "openai")
      return Promise.all(
        listed.map(async (entry) => withListed(await this.#known(modelId(provider, entry.id)), entry)),
      );
    // The clouds give older models ids with a date.
    const ids = TABLE_IDS.filter((id) => this.protocol.ask || (claudeOf(id)?.version ?? 0) >= 5);
    const prefix = provider === "bedrock" ? "global.anthropic." : "";
    return Promise.all(ids.map((id) => this.#known(modelId(provider, prefix + id))));
  }

  describe(id: string): Promise<ModelInfo> {
    const learned = this.#about(id);
    const probe: Probe = async (path, post) =>
      this.protocol.ask?.(path, { timeout: METADATA_TIMEOUT_MS, ...post }).catch((thrown: unknown) => {
        // A server that is not up yet is asked again next time.
        if (classifyError(thrown, this.endpoint).kind === "unreachable") learned.info = undefined;
      });
    learned.info ??= this.#known(id).then(async (known) => {
      const info = await askModel(known, probe, this.endpoint.official);
      // A gateway on this machine serves models that have a price.
      return !info.price && isPrivateHost(new URL(this.endpoint.url)) ? { ...info, local: true } : info;
    });
    return learned.info;
  }

  async preview(request: ModelRequest): Promise<string> {
    return this.protocol.json(this.#fitted(request), this.#about(request.model.id).quirks);
  }

  async send(given: ModelRequest, options: SendOptions): Promise<Reply> {
    const learned = this.#about(given.model.id);
    const request = this.#fitted(given, options);
    const quirks = new Set(learned.quirks);
    const { hosted, most, local } = PATIENCE_S;
    const patienceS = request.model.local ? local : Math.min(most, hosted * 2 ** learned.silences);
    const draft = new ReplyDraft(options);
    try {
      await watchStream((signal) => this.protocol.stream(request, quirks, draft, signal), draft, patienceS, options);
      const reply = draft.reply();
      const bill = this.#billing.billOf(request, draft.usageSoFar());
      if (!this.endpoint.official) await this.#checkCount(request, bill);
      // A local server may know a model's size only once the first request has loaded it.
      if (request.model.source === "guess" && !learned.answered) learned.info = undefined;
      Object.assign(learned, { answered: true, silences: 0 });
      return { ...reply, bill };
    } catch (thrown) {
      const error = classifyError(thrown, this.endpoint, request, draft.usage !== undefined);
      const refusal = !draft.usage && ["invalid", "binding"].includes(error.kind) ? refusalText(thrown) : "";
      const quirk = this.protocol.quirks.find((field) => !quirks.has(field) && refusal.includes(field));
      if (quirk) {
        learned.quirks.add(quirk);
        return this.send(given, options).catch((again: unknown) => {
          if (again instanceof ModelError && again.kind === "invalid") learned.quirks.delete(quirk);
          throw again;
        });
      }
      if (draft.usage) error.details.bill = this.#billing.billOf(request, draft.usageSoFar());
      if (error.details.silent) learned.silences++;
      // It may come back as another server, or with another context size.
      if (error.kind === "unreachable") this.#learned.clear();
      throw error;
    }
  }

  #about(id: string): Learned {
    const learned = this.#learned.get(id) ?? { quirks: new Set(), silences: 0 };
    this.#learned.set(id, learned);
    return learned;
  }

  #fitted(request: ModelRequest, options?: SendOptions): ModelRequest {
    const { reasoning, callIds } = this.protocol;
    return fitRequest(
      request,
      { reasoning, callIds: callIds(this.#about(request.model.id).quirks) },
      options?.onNotice,
    );
  }

  /** What follows from the id and the provider alone. */
  async #known(id: string): Promise<ModelInfo> {
    const { provider, official } = this.endpoint;
    const info = await catalogueModel(id, this.endpoint);
    if (provider !== "openai") {
      const searches = provider === "foundry" || (official && provider !== "bedrock");
      // A cloud serves only Claude here, whatever its deployment or profile is called.
      const unnamed = provider !== "anthropic" && info.source === "guess";
      return { ...info, ...(unnamed && ANY_CLAUDE), ...(searches && { webSearch: true }) };
    }
    const efforts: ModelInfo["efforts"] = ["low", "medium", "high"];
    const size = info.source === "guess" && (official || info.price) && ANY_HOSTED_MODEL;
    if (!official) return { ...info, ...size, efforts };
    const reasons = /^(o\d|codex|gpt-([5-9]|\d\d))(?!.*chat)/.test(splitModelId(id).name);
    return {
      ...info,
      ...(reasons && { thinking: "adaptive", efforts: [...efforts, "xhigh", "max"] }),
      ...size,
      media: ALL_MEDIA,
      webSearch: true,
    };
  }

  /** Throws an overflow if the server answered a request that it had cut short. */
  async #checkCount(request: ModelRequest, bill: Bill): Promise<void> {
    const limitOf = ({ source, contextTokens }: ModelInfo) => (source === "server" ? contextTokens : undefined);
    let { model } = request;
    let cut = bill.input + bill.cacheRead + bill.cacheWrite === model.contextTokens;
    if (
      !cut &&
      model.local &&
      [limitOf(model), undefined].some((limit) => this.#billing.wasCut(request, bill, limit))
    ) {
      // The model may have been loaded again since, with another size.
      this.#about(model.id).info = undefined;
      model = await this.describe(model.id);
      cut = this.#billing.wasCut(request, bill, limitOf(model));
    }
    if (!cut) return this.#billing.calibrate(request, bill);
    throw new ModelError("overflow", t("The server cut the request down to fit its context."), {
      limit: limitOf(model),
    });
  }
}
