import * as vscode from "vscode";
import {
  type Connection,
  lacksKey,
  leaveRoutingToHost,
  ModelRouter,
  PROVIDERS,
  type Provider,
  secretsOf,
  splitModelId,
  TaskQueue,
} from "../../core";
import type { Log } from "../log";
import type { EditorSettings } from "../settings";
import { ConnectionSettings, chooseConnection, hostOf, urlOf } from "./address";
import { editorModels } from "./editor-models";

const section = () => vscode.workspace.getConfiguration("carryover");

const secretName = (connection: Connection): string => `apiKey ${urlOf(connection)}`;

function readSettings(): ConnectionSettings {
  const values = Object.keys(ConnectionSettings.shape).map((key) => [key, section().inspect(key)?.globalValue]);
  return ConnectionSettings.parse(Object.fromEntries(values));
}

/** What the user enters to connect a provider. */
export type Entered = Pick<Connection, "baseUrl" | "region" | "project" | "profile" | "apiKey"> & {
  workspaceId?: string;
};

/** The settings as they would be with `entered`. */
function settingsWith(provider: Provider, { apiKey: _, workspaceId, ...place }: Entered): ConnectionSettings {
  const now = readSettings();
  if (provider !== "anthropic") return { ...now, providers: { ...now.providers, [provider]: place } };
  return { ...now, baseUrl: place.baseUrl, workspaceId: workspaceId ?? now.workspaceId };
}

/** Where each provider's requests go, and with which key. A key is stored under its address, and sent to no other. */
export class Endpoint {
  readonly models: ModelRouter;
  readonly #connections = new Map<Provider, Connection>();
  readonly #loads = new TaskQueue();

  constructor(
    private readonly secrets: vscode.SecretStorage,
    settings: EditorSettings,
    private readonly log: Log,
  ) {
    leaveRoutingToHost();
    this.models = new ModelRouter({
      connection: (provider) => this.#loads.drained().then(() => this.connection(provider)),
      prices: () => settings.get().prices,
      vscode: editorModels,
    });
  }

  connection(provider: Provider): Connection {
    return this.#connections.get(provider) ?? { provider };
  }

  needsKey(model: string): boolean {
    const { provider } = splitModelId(model);
    return provider !== "vscode" && lacksKey(this.connection(provider));
  }

  /** To be kept out of whatever is stored. */
  keys(): string[] {
    return [...secretsOf(this.connection("anthropic")), ...this.models.keys()];
  }

  /** Reads the addresses and their keys again. */
  reload(): Promise<void> {
    const loadAll = () => Promise.all(PROVIDERS.map((provider) => this.#load(provider)));
    return this.#loads.run(() => this.log.guard(loadAll));
  }

  /** Stores or removes the key for this connection's address, even if the settings have changed since. */
  async storeKey(connection: Connection, key: string | undefined): Promise<void> {
    const name = secretName(connection);
    await (key ? this.secrets.store(name, key) : this.secrets.delete(name));
    await this.reload();
  }

  /** The connection that saving `entered` would put in force. */
  async trial(provider: Provider, entered: Entered): Promise<Connection> {
    const chosen = chooseConnection(provider, settingsWith(provider, entered), process.env);
    return { ...chosen, apiKey: entered.apiKey || ((await this.#storedKey(chosen)) ?? chosen.apiKey) };
  }

  async save(provider: Provider, entered: Entered): Promise<void> {
    const settings = settingsWith(provider, entered);
    if (entered.apiKey) await this.storeKey(await this.trial(provider, entered), entered.apiKey);
    for (const key of provider === "anthropic" ? (["baseUrl", "workspaceId"] as const) : (["providers"] as const))
      await section().update(key, settings[key] || undefined, vscode.ConfigurationTarget.Global);
    await this.reload();
  }

  async #storedKey(connection: Connection): Promise<string | undefined> {
    return this.secrets.get(secretName(connection)).then(undefined, (error) => void this.log.explain(error));
  }

  async #load(provider: Provider): Promise<void> {
    const chosen = chooseConnection(provider, readSettings(), process.env);
    const stored = await this.#storedKey(chosen);
    const connection = { ...chosen, apiKey: stored ?? chosen.apiKey };
    if (JSON.stringify(connection) === JSON.stringify(this.#connections.get(provider))) return;
    this.#connections.set(provider, connection);
    for (const secret of secretsOf(connection)) this.log.hide(secret);
    const key = stored ? "stored key" : connection.apiKey ? "key from the environment" : "no key";
    this.log.info(`Endpoint of ${provider}: ${hostOf(connection)}, ${key}`);
  }
}
