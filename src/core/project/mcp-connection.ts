// Loaded only when a server starts: the SDK is heavy.
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  type ContentBlock,
  ListRootsRequestSchema,
  type Tool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { settlesWithin } from "../workspace/shell";
import { startProgram } from "../workspace/start-program";
import type { Endpoint } from "./mcp-variables";

/** Long enough for `npx` to download a server. The chat does not wait for it. */
const START_MS = 120_000;
/** Progress reports start it again. */
const CALL_MS = 300_000;
const MAX_TOOL_PAGES = 100;
const STDERR_CHARACTERS = 400;

export type McpTool = Pick<Tool, "name" | "description" | "inputSchema">;

/** One run of one server. */
export class McpConnection {
  tools: McpTool[] = [];
  /** Why it is no longer usable. */
  lost?: string;
  private readonly client = new Client({ name: "carryover", version: "1" }, { capabilities: { roots: {} } });
  private stopProgram?: () => Promise<void>;

  constructor(
    private readonly endpoint: Endpoint,
    roots: string[],
  ) {
    this.client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: pathToFileURL(root).href })),
    }));
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listTools());
  }

  get instructions(): string {
    return this.client.getInstructions()?.trim() ?? "";
  }

  async open(signal: AbortSignal): Promise<void> {
    try {
      const opened = this.connect().then(() => this.listTools());
      if (!(await settlesWithin(opened, START_MS, signal))) throw new Error(t("It did not answer."));
    } catch (error) {
      const reason = this.lost ?? reasonOf(error);
      await this.close();
      throw new PlainError(reason);
    }
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal, progress: (text: string) => void) {
    try {
      const result = (await this.client.callTool({ name, arguments: input }, undefined, {
        // The SDK never removes its listener, so it gets a signal of its own.
        signal: AbortSignal.any([signal]),
        timeout: CALL_MS,
        resetTimeoutOnProgress: true,
        onprogress: (step) => progress(`${step.message ?? [step.progress, step.total].filter(Boolean).join("/")}\n`),
      })) as CallToolResult;
      const text = result.content.map(textOf).join("\n") || JSON.stringify(result.structuredContent);
      return { text: text ?? "(no output)", failed: result.isError === true };
    } catch (error) {
      signal.throwIfAborted();
      // The server is gone or has forgotten our session. The next call connects again.
      if (error instanceof StreamableHTTPError || error instanceof TypeError) this.lost = reasonOf(error);
      throw new PlainError(`The MCP call failed: ${this.lost ?? reasonOf(error)}`);
    }
  }

  async close(): Promise<void> {
    this.lost ??= t("It was stopped.");
    await this.client.close();
    await this.stopProgram?.();
  }

  private async connect(): Promise<void> {
    const { endpoint, client } = this;
    if ("command" in endpoint) return client.connect(await this.startLocal(endpoint), { timeout: START_MS });
    if (!/^https?:\/\//i.test(endpoint.url)) throw new Error(t("Its url must start with http:// or https://."));
    const url = new URL(endpoint.url);
    const options = { requestInit: { headers: endpoint.headers } };
    if (endpoint.sse) return client.connect(new SSEClientTransport(url, options));
    try {
      await client.connect(new StreamableHTTPClientTransport(url, options));
    } catch (error) {
      // The protocol's way to recognise a server that speaks only the older transport.
      if (!(error instanceof StreamableHTTPError && [400, 404, 405].includes(error.code ?? 0))) throw error;
      await client.close();
      await client.connect(new SSEClientTransport(url, options));
    }
  }

  /** The SDK's client transport would end the server alone, and not what it has started: `npx` leaves a child. */
  private async startLocal({ command, args, cwd, env }: Extract<Endpoint, { command: string }>): Promise<Transport> {
    const program = await startProgram(command, args, { cwd, env });
    this.stopProgram = program.stop;
    if (this.lost) await program.stop();
    let stderr = "";
    program.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_CHARACTERS);
    });
    // Despite its name, this is the protocol over any two streams.
    const transport = new StdioServerTransport(program.stdout, program.stdin);
    program.exited.then((why) => {
      this.lost ??= `${why} ${stderr.trim()}`.trim();
      return transport.close();
    });
    return transport;
  }

  private async listTools(): Promise<void> {
    if (!this.client.getServerCapabilities()?.tools) return;
    const tools: McpTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_TOOL_PAGES); page++) {
      const listed = await this.client.listTools({ cursor });
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
    }
    this.tools = tools;
  }
}

/** `fetch` keeps the useful part in `cause`. */
function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
  const status = error instanceof StreamableHTTPError ? `HTTP ${error.code}: ` : "";
  return status + messageOf(error).slice(0, STDERR_CHARACTERS) + cause;
}

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `[resource ${block.name}: ${block.uri}]`;
  if (block.type !== "resource") return `[${block.mimeType} ${block.type}, not shown]`;
  return "text" in block.resource ? block.resource.text : `[binary resource ${block.resource.uri}, not shown]`;
}
