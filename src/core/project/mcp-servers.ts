import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { headWithin } from "../base/tokens";
import { type Consent, storedChoice } from "./consent";
import { parseServers, type ServerConfig } from "./mcp-config";
import { McpServer } from "./mcp-server";
import { askInputs, endpointOf } from "./mcp-variables";
import { oncePerFile, type ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";

const CONFIG_FILES = [".mcp.json", ".vscode/mcp.json"];
const MAX_INSTRUCTION_TOKENS = 600;

/** A configured server. It has no `server` if it is disabled or not approved. */
interface Listed {
  config: ServerConfig;
  disabled: Awaited<ReturnType<typeof storedChoice>>;
  server?: McpServer;
}

/** The workspace's MCP servers, kept in step with its files and the user's choices. */
export class McpServers {
  /** By the line that the user approved. */
  private readonly running = new Map<string, McpServer>();
  private readonly parse = oncePerFile((file) => parseServers(file.text, this.files.complain(file)));
  private lastSync: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(
    private readonly host: ProjectHost,
    private readonly files: ProjectFiles,
    private readonly consent: Consent,
  ) {}

  async catalogue(signal: AbortSignal): Promise<string> {
    const entries = (await this.settled(signal)).flatMap(({ config: { name }, server }) => {
      const state = server?.state;
      if (state?.kind === "starting") return `Server ${name}: still starting. Omit tool to list its tools.`;
      if (state?.kind !== "ready") return [];
      const { tools, instructions } = state.connection;
      const names = tools.map((tool) => tool.name).join(", ");
      return `Server ${name}: ${names}\n${headWithin(instructions, MAX_INSTRUCTION_TOKENS)}`.trim();
    });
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

  /** `/mcp`, `/mcp enable NAME` and `/mcp disable NAME`. */
  async command(argument: string, signal: AbortSignal): Promise<{ text: string; changed: boolean }> {
    const [, verb, name] = /^(enable|disable)\s+(.+)$/i.exec(argument.trim()) ?? [];
    if (verb && name) await this.switch(name, verb.toLowerCase() === "enable");
    else if (!/^(list)?$/i.test(argument.trim()))
      throw new PlainError(t("Use /mcp, /mcp enable NAME or /mcp disable NAME."));
    const lines = (await this.settled(signal)).map((listed) => `${listed.config.name}: ${statusOf(listed)}`);
    return {
      text: lines.join("\n") || t("There are no MCP servers. Add them in .mcp.json or .vscode/mcp.json."),
      changed: Boolean(verb),
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.stopWhere(() => true);
  }

  private async switch(name: string, on: boolean): Promise<void> {
    const listed = (await this.configured()).flatMap(({ servers }) => servers);
    const found = listed.find(({ config }) => config.name.toLowerCase() === name.toLowerCase());
    if (!found) throw new PlainError(t("There is no MCP server {0}. /mcp lists them.", name));
    await found.disabled.set(!on);
    if (!on) return;
    this.consent.reconsider(found.config);
    await this.stopWhere((shown, server) => shown === found.config.shown && server.state.kind === "failed");
  }

  /** Of two with one name, the first found wins. */
  private async configured() {
    const { files, host } = this;
    const names = new Set<string>();
    const groups = [];
    for (const root of host.workspace.roots)
      for (const file of files.find(root, CONFIG_FILES).flatMap((path) => files.read(path) ?? [])) {
        const servers: Listed[] = [];
        for (const config of await this.parse(file)) {
          if (names.has(config.name)) continue;
          names.add(config.name);
          servers.push({ config, disabled: await storedChoice(host.home, "disabled", [root, config.name]) });
        }
        groups.push({ root, file, servers });
      }
    return groups;
  }

  private async settled(signal: AbortSignal): Promise<Listed[]> {
    const listed = await this.sync(signal);
    await Promise.all(listed.map(({ server }) => server?.waitBriefly(signal)));
    return listed;
  }

  /** One at a time, so that parallel subagents do not start a server twice. */
  private sync(signal: AbortSignal): Promise<Listed[]> {
    const sync = this.lastSync.then(() => this.startAndStop(signal));
    this.lastSync = sync.catch(() => {});
    return sync;
  }

  private async startAndStop(signal: AbortSignal): Promise<Listed[]> {
    const { files, host, running } = this;
    const listed: Listed[] = [];
    for (const { root, file, servers } of await this.configured()) {
      const enabled = servers.flatMap(({ config, disabled }) => (disabled.made ? [] : config));
      const allowed = await this.consent.allowed(file, enabled, signal);
      for (const config of allowed.filter(({ shown }) => !running.has(shown))) {
        const inputs = await askInputs(config, host, signal);
        const endpoint = () => endpointOf(config, root, inputs, files, host.keys?.() ?? []);
        if (!this.closed) running.set(config.shown, new McpServer(config.name, endpoint, [root], files.warn));
      }
      for (const entry of servers)
        listed.push({ ...entry, server: allowed.includes(entry.config) ? running.get(entry.config.shown) : undefined });
    }
    await this.stopWhere((_, server) => !listed.some((entry) => entry.server === server));
    return listed;
  }

  private async stopWhere(unwanted: (shown: string, server: McpServer) => boolean): Promise<void> {
    const stopping = [...this.running].filter(([shown, server]) => unwanted(shown, server));
    for (const [shown] of stopping) this.running.delete(shown);
    await Promise.all(stopping.map(([, server]) => server.close()));
  }
}

function statusOf({ disabled, server }: Listed): string {
  if (!server) return disabled.made ? t("disabled") : t("not approved");
  const { state } = server;
  if (state.kind === "ready") return t("connected, {0} tools", state.connection.tools.length);
  return state.kind === "failed" ? t("failed. {0}", state.reason) : t("starting");
}
