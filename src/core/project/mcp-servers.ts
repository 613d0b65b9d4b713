import { existsSync, type FSWatcher, mkdirSync, watch } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { t } from "@vscode/l10n";
import { TaskQueue } from "../base/async";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { onUnknownHost } from "../workspace/network-path";
import { settlesWithin } from "../workspace/process-wait";
import { type Consent, storedChoice } from "./consent";
import type { Environment } from "./environment";
import { fingerprintOf } from "./hook-scripts";
import { McpServer } from "./mcp-server";
import type { DeclaredServer, McpSources } from "./mcp-sources";
import { askInputs, type Inputs, inputsOf } from "./mcp-variables";
import type { ProjectFiles } from "./project-files";
import type { Notify, ProjectHost } from "./project-host";

const MAX_INSTRUCTION_TOKENS = 600;
const LOOK_MS = 500;

/** It has no `server` if it is off, disabled, or waits for the user. */
export interface ListedServer extends DeclaredServer {
  /** By `/mcp disable`. */
  disabled: boolean;
  server?: McpServer;
}

interface Parts {
  host: ProjectHost;
  files: ProjectFiles;
  sources: McpSources;
  consent: Consent;
  environment: Environment;
  notify: Notify;
}

/** The chat's MCP servers, kept in step with the files and the user's choices. */
export class McpServers {
  /** By the line that the user approved. */
  private readonly running = new Map<string, McpServer>();
  /** By file. */
  private readonly inputs = new Map<string, Inputs>();
  /** So that parallel subagents do not start a server twice. */
  private readonly queue = new TaskQueue();
  private latest: ListedServer[] = [];
  /** The settings' `env`, as the running servers got it. */
  private variables: Record<string, string> = {};
  private watcher?: FSWatcher;
  private closed = false;

  constructor(private readonly parts: Parts) {}

  declared(): Promise<DeclaredServer[]> {
    return this.parts.sources.all();
  }

  /** Of those that the user could enable or approve in the course of the chat. */
  async names(): Promise<string[]> {
    return (await this.declared()).flatMap(({ config, off }) => (off ? [] : config.name));
  }

  /** As of the last `sync`. */
  current(): ListedServer[] {
    return this.latest;
  }

  /** Starts and stops servers. With a signal it asks for what they need; without one it asks nothing. */
  sync(signal?: AbortSignal): Promise<ListedServer[]> {
    return this.queue.run(() => this.startAndStop(signal));
  }

  /** Asks nothing, and does not wait behind a question, which may stay unanswered for long. */
  async look(): Promise<ListedServer[]> {
    const synced = this.sync();
    if (await settlesWithin(synced, LOOK_MS)) return synced;
    return (await this.listed()).map((one) => ({ ...one, server: this.running.get(one.config.shown) }));
  }

  /** Also waits, a few seconds at most, for those that are starting. */
  async settled(signal: AbortSignal, ask = true): Promise<ListedServer[]> {
    const listed = await (ask ? this.sync(signal) : this.look());
    await Promise.all(listed.map(({ server }) => server?.waitBriefly(signal)));
    return listed;
  }

  /** Of the servers as they are now. */
  catalogue(): string {
    const entries = this.latest.flatMap(({ server }) => (server && catalogueEntry(server)) || []);
    return entries.length > 0 ? ["MCP servers and their tools, for the mcp tool.", ...entries].join("\n\n") : "";
  }

  async named(name: string, signal: AbortSignal): Promise<McpServer> {
    const listed = await this.sync(signal);
    const found = listed.find(({ config }) => config.name === name);
    if (found?.server) return found.server;
    if (found) throw new PlainError(`The user has disabled the MCP server ${name}, or has not approved it.`);
    const names = listed.flatMap(({ server }) => server?.name ?? []);
    throw new PlainError(`There is no MCP server "${name}". Servers: ${names.join(", ") || "none"}.`);
  }

  /** The choice holds for every chat in the folder. Enabling also tries a refused or failed server again. */
  switch(declared: DeclaredServer, on: boolean): Promise<void> {
    return this.queue.run(async () => {
      await (await this.choiceOf(declared)).set(!on);
      // This chat's user needs no telling.
      for (const one of this.latest) if (one.config.name === declared.config.name) one.disabled = !on;
      if (!on) return;
      this.parts.consent.reconsider(declared.config);
      await this.stopWhere((server) => server.name === declared.config.name && server.state.kind === "failed");
      // A mistyped password is asked for again.
      if (!this.running.has(declared.config.shown))
        for (const name of inputsOf(declared.config)) this.inputs.get(declared.file.path)?.delete(name);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.watcher?.close();
    await this.stopWhere(() => true);
  }

  private choiceOf({ root, config }: DeclaredServer) {
    return storedChoice(this.parts.host.home, "disabled", [root, config.name]);
  }

  private async listed(): Promise<ListedServer[]> {
    const listed: ListedServer[] = [];
    for (const declared of await this.parts.sources.all())
      listed.push({ ...declared, disabled: (await this.choiceOf(declared)).made });
    return listed;
  }

  private async startAndStop(signal: AbortSignal | undefined): Promise<ListedServer[]> {
    const listed = await this.listed();
    if (listed.length > 0) this.watchChoices();
    const wanted = listed.filter(({ off, disabled }) => !off && !disabled);
    const variables = wanted.length > 0 ? await this.parts.environment.approved(signal) : {};
    const outdated = !isDeepStrictEqual(variables, this.variables);
    this.variables = variables;
    await this.stopWhere((_, shown) => outdated || !wanted.some(({ config }) => config.shown === shown));
    this.tellChoices(listed);
    for (const file of new Set(wanted.map(({ file }) => file))) {
      const inFile = wanted.filter((one) => one.file === file);
      for (const one of await this.permitted(inFile, signal))
        one.server = this.running.get(one.config.shown) ?? (await this.start(one, signal));
    }
    await this.stopWhere((server) => !listed.some((one) => one.server === server));
    this.latest = listed;
    return listed;
  }

  /** Takes the servers of one file. Even a personal one runs in the workspace, so it needs the user's trust in that. */
  private async permitted(servers: ListedServer[], signal: AbortSignal | undefined): Promise<ListedServer[]> {
    const { host, consent } = this.parts;
    const [first] = servers;
    if (!first || first.personal) return host.trusted() ? servers : [];
    // One that is up runs the script that was approved, whatever has become of the file since.
    const isUp = ({ config }: ListedServer) =>
      host.trusted() && ["starting", "ready"].includes(this.running.get(config.shown)?.state.kind ?? "");
    const programs = await Promise.all(servers.filter((one) => !isUp(one)).map(programOf));
    const allowed = await consent.allowed(first.file, programs, signal);
    return servers.filter((one) => isUp(one) || allowed.some(({ shown }) => shown === one.config.shown));
  }

  private async start(declared: DeclaredServer, signal: AbortSignal | undefined): Promise<McpServer | undefined> {
    const { host, files, notify } = this.parts;
    const { config, file } = declared;
    const inputs: Inputs = this.inputs.get(file.path) ?? new Map();
    this.inputs.set(file.path, inputs);
    if (signal) await askInputs(config, inputs, host, signal);
    else if (inputsOf(config).some((name) => !inputs.has(name))) return undefined;
    if (this.closed) return undefined;
    const server = new McpServer(declared, { host, files, notify, inputs, variables: this.variables });
    this.running.set(config.shown, server);
    return server;
  }

  /** Another chat, perhaps in another process, may switch a server. */
  private watchChoices(): void {
    if (this.watcher || this.closed) return;
    const folder = join(this.parts.host.home, "programs", "disabled");
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const changed = () => this.closed || this.sync().catch(() => {});
      this.watcher = watch(folder, { persistent: false }, changed).on("error", () => {});
    } catch {
      // Without a watcher, the choice takes effect at the next prompt or call.
    }
  }

  private tellChoices(listed: ListedServer[]): void {
    for (const { config, disabled, off } of listed) {
      const before = this.latest.find((one) => one.config.name === config.name);
      if (off || !before || before.disabled === disabled) continue;
      before.disabled = disabled;
      const text = disabled
        ? t("The MCP server {0} was disabled in another chat, and has stopped.", config.name)
        : t("The MCP server {0} was enabled in another chat.", config.name);
      this.parts.notify(text, { level: "info" });
    }
  }

  private async stopWhere(unwanted: (server: McpServer, shown: string) => boolean): Promise<void> {
    const stopping = [...this.running].filter(([shown, server]) => unwanted(server, shown));
    for (const [shown] of stopping) this.running.delete(shown);
    for (const one of this.latest) if (stopping.some(([, server]) => server === one.server)) one.server = undefined;
    await Promise.all(stopping.map(([, server]) => server.close()));
  }
}

async function programOf({ config: { shown, launch }, root }: DeclaredServer) {
  if ("url" in launch) return { shown };
  const inRoot = (word: string) => word.replace(/\$\{workspaceFolder\}/, ".");
  const [command = "", ...args] = [launch.command, ...launch.args].map((word) => {
    const inFolder = resolve(root, inRoot(launch.cwd ?? "."), inRoot(word));
    return launch.cwd && !onUnknownHost(inFolder, [root]) && existsSync(inFolder) ? inFolder : inRoot(word);
  });
  return { shown, fingerprint: await fingerprintOf({ command, args }, root) };
}

/** What every window says about one server. One that has died stays listed, as the next call starts it again. */
export function catalogueEntry({ name, state, lastReady }: McpServer): string {
  if (!lastReady)
    return state.kind === "starting" ? `Server ${name}: still starting. Omit tool to list its tools.` : "";
  const { tools, instructions } = lastReady;
  const names = tools.map((tool) => tool.name).join(", ");
  return `Server ${name}: ${names}\n${headWithin(instructions, MAX_INSTRUCTION_TOKENS)}`.trim();
}
