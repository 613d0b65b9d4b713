import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { settlesWithin } from "../workspace/shell";
import type { McpConnection } from "./mcp-connection";
import type { Endpoint } from "./mcp-variables";

/** How long after its start the chat waits for a server. A slower one joins when it is ready. */
const PATIENCE_MS = 5000;

export type ServerState =
  { kind: "starting" } | { kind: "ready"; connection: McpConnection } | { kind: "failed"; reason: string };

/** An approved server. It starts at once, and again when it is needed after a failure. */
export class McpServer {
  private latest: ServerState = { kind: "starting" };
  private started: Promise<void>;
  private readonly patientUntil = Date.now() + PATIENCE_MS;
  private readonly closing = new AbortController();

  constructor(
    readonly name: string,
    private readonly endpoint: () => Endpoint,
    private readonly roots: string[],
    private readonly warn: (text: string) => void,
  ) {
    this.started = this.start();
  }

  get state(): ServerState {
    const reason = this.latest.kind === "ready" && this.latest.connection.lost;
    return reason ? { kind: "failed", reason } : this.latest;
  }

  async waitBriefly(signal: AbortSignal): Promise<void> {
    await settlesWithin(this.started, Math.max(0, this.patientUntil - Date.now()), signal);
    signal.throwIfAborted();
  }

  async connection(signal: AbortSignal): Promise<McpConnection> {
    if (this.state.kind === "failed") this.started = this.start();
    await settlesWithin(this.started, Number.POSITIVE_INFINITY, signal);
    signal.throwIfAborted();
    const { state } = this;
    if (state.kind === "ready") return state.connection;
    throw new PlainError(`The MCP server ${this.name} is not available. ${"reason" in state ? state.reason : ""}`);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.started;
    if (this.latest.kind === "ready") await this.latest.connection.close();
  }

  private async start(): Promise<void> {
    const { signal } = this.closing;
    const previous = this.latest;
    this.latest = { kind: "starting" };
    try {
      if (previous.kind === "ready") await previous.connection.close();
      const { McpConnection } = await import("./mcp-connection");
      signal.throwIfAborted();
      const connection = new McpConnection(this.endpoint(), this.roots);
      await connection.open(signal);
      this.latest = { kind: "ready", connection };
    } catch (error) {
      this.latest = { kind: "failed", reason: messageOf(error) };
      if (!signal.aborted) this.warn(t("The MCP server {0} could not start. {1}", this.name, messageOf(error)));
    }
  }
}
