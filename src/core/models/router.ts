import { t } from "@vscode/l10n";
import type { Settings } from "../base/settings";
import { withholdFromChildren } from "../workspace/process-environment";
import { anthropicModels } from "./anthropic";
import { openAiModels } from "./openai";
import { ModelError, type ModelInfo, type ModelPort, type ModelRequest, type Reply, type SendOptions } from "./port";
import { type Connection, isConfigured, PROVIDERS, type Provider, secretsOf, splitModelId } from "./providers";

interface Sources {
  connection(provider: Provider): Connection | Promise<Connection>;
  /** The user's own prices, which win over all others. */
  prices(): Settings["prices"];
  /** VS Code's language models, where there is an editor. */
  vscode?: ModelPort;
}

/** The models of one provider. Its SDK loads on first use. */
export const modelsAt = (connection: Connection): ModelPort =>
  connection.provider === "openai" ? openAiModels(connection) : anthropicModels(connection);

/** Every provider's models as one port, told apart by the prefix of the id. */
export class ModelRouter implements ModelPort {
  readonly #ports = new Map<Provider, { connection: string; port: ModelPort }>();
  readonly #keys = new Set<string>();

  constructor(private readonly sources: Sources) {}

  /** The secrets of the providers whose models have been used. Any other provider's key is left to the user's tools. */
  keys(): string[] {
    return [...this.#keys];
  }

  /** The models of the providers that are set up. One that fails is reported only if all do. */
  async list(): Promise<ModelInfo[]> {
    const lists = await Promise.allSettled(
      PROVIDERS.map(async (provider) =>
        isConfigured(await this.sources.connection(provider)) ? (await this.portOf(provider)).list() : [],
      ),
    );
    const models = lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    const failure = lists.find((list) => list.status === "rejected");
    if (failure && models.length === 0) throw failure.reason;
    return models;
  }

  async describe(id: string): Promise<ModelInfo> {
    return this.#priced(await (await this.#portFor(id)).describe(id));
  }

  async send(request: ModelRequest, options: SendOptions): Promise<Reply> {
    const port = await this.#portFor(request.model.id);
    return port.send({ ...request, model: this.#priced(request.model) }, options);
  }

  async preview(request: ModelRequest): Promise<string> {
    return (await this.#portFor(request.model.id)).preview?.(request) ?? JSON.stringify(request);
  }

  /** The same port for as long as the provider's connection stays the same. */
  async portOf(provider: Provider | "vscode"): Promise<ModelPort> {
    if (provider === "vscode") {
      if (this.sources.vscode) return this.sources.vscode;
      throw new ModelError("unavailable", t("VS Code's models can be used only in the editor. Select another model."));
    }
    const given = { ...(await this.sources.connection(provider)), provider };
    const connection = JSON.stringify(given);
    const kept = this.#ports.get(provider);
    const port = kept?.connection === connection ? kept.port : modelsAt(given);
    this.#ports.set(provider, { connection, port });
    return port;
  }

  async #portFor(id: string): Promise<ModelPort> {
    const { provider } = splitModelId(id);
    for (const key of provider === "vscode" ? [] : secretsOf(await this.sources.connection(provider))) {
      this.#keys.add(key);
      withholdFromChildren(key);
    }
    return this.portOf(provider);
  }

  #priced(model: ModelInfo): ModelInfo {
    const own = Object.entries(this.sources.prices()).find(([id]) => id === model.id);
    return own ? { ...model, price: own[1] } : model;
  }
}
