import type * as vscode from "vscode";
import type { ModelPort } from "../../core";
import { anthropicModels } from "../../core";
import type { Log } from "../log";
import type { EditorSettings } from "../settings";
import { addressOf, chooseAddress, parsed } from "./address";
import { isEditorModel } from "./editor-model-id";
import { editorModels } from "./editor-models";

/** Where requests go, and with which key. A key is stored under its endpoint, so that no other is ever sent it. */
export class Endpoint {
  #url = addressOf().url;
  #key: string | undefined;
  #server = anthropicModels({});
  #loaded = Promise.resolve();

  /** The endpoint's models and VS Code's own, told apart by their ids. */
  readonly models: ModelPort = {
    list: async () => {
      await this.#loaded;
      return this.needsKey ? [] : this.#server.list();
    },
    describe: async (id) => (await this.#portOf(id)).describe(id),
    send: async (request, options) => (await this.#portOf(request.model.id)).send(request, options),
  };

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly settings: EditorSettings,
    private readonly log: Log,
  ) {}

  /** For display: the address itself may hold a password. */
  get host(): string {
    return parsed(this.#url)?.host || "?";
  }

  /** Gateways and local servers may do without a key. */
  get needsKey(): boolean {
    return !this.#key && addressOf(this.#url).official;
  }

  /** To be kept out of whatever is stored. */
  keys(): string[] {
    return this.#key ? [this.#key] : [];
  }

  /** Reads the address and its key again. */
  reload(): Promise<void> {
    this.#loaded = this.#loaded.then(() => this.log.guard(() => this.#load()));
    return this.#loaded;
  }

  /** Gives a function that stores or removes the key of the endpoint in force now, even if the setting then changes. */
  keyStore(): (key: string | undefined) => Promise<void> {
    const name = secretName(this.#url);
    return async (key) => {
      await (key ? this.secrets.store(name, key) : this.secrets.delete(name));
      await this.reload();
    };
  }

  async #load(): Promise<void> {
    const { url, inheritedKey } = chooseAddress(this.settings.baseUrl(), process.env);
    const stored = await this.secrets.get(secretName(url)).then(undefined, (error) => void this.log.explain(error));
    const key = stored ?? inheritedKey;
    if (url === this.#url && key === this.#key) return;
    [this.#url, this.#key, this.#server] = [url, key, anthropicModels({ apiKey: key, baseUrl: url })];
    if (key) this.log.hide(key);
    this.log.info(`Endpoint ${this.host}, ${stored ? "stored key" : key ? "key from the environment" : "no key"}`);
  }

  async #portOf(id: string): Promise<ModelPort> {
    await this.#loaded;
    return isEditorModel(id) ? editorModels : this.#server;
  }
}

const secretName = (url: string): string => `apiKey ${url}`;
