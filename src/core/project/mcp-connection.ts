// Loaded only when a server starts: the SDK is heavy.
import type { Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { extractWWWAuthenticateParams } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  ListRootsRequestSchema,
  PromptListChangedNotificationSchema,
  PromptSchema,
  ResourceListChangedNotificationSchema,
  ResourceSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { codeOf, messageOf, PlainError } from "../base/errors";
import type { CallContext, ToolOutput } from "../tools/tool";
import { settlesWithin } from "../workspace/process-wait";
import { startProcess } from "../workspace/runner";
import { outputOf, resourceText, textOf } from "./mcp-content";
import { mcpFetch } from "./mcp-fetch";
import { type Challenge, storedSignIn } from "./mcp-sign-in";
import type { Endpoint, LocalEndpoint, RemoteEndpoint } from "./mcp-variables";

/** Long enough for `npx` to download a server. The chat does not wait for it. */
const START_MS = 120_000;
/** Progress reports start it again. */
const CALL_MS = 300_000;
const MAX_PAGES = 100;
const MAX_LOG_CHARACTERS = 64_000;
const MAX_REASON_CHARACTERS = 200;

/** The schema is only shown to the model, so any object will do. */
const ToolShape = z.object({
  name: z.string(),
  description: z.catch(z.optional(z.string()), undefined),
  inputSchema: z._default(z.looseObject({}), {}),
});
export type McpTool = z.infer<typeof ToolShape>;
export type McpPrompt = z.infer<typeof PromptSchema>;

interface Surroundings {
  home: string;
  root: string;
  /** Takes passwords and keys out of what the server says. */
  conceal(text: string): string;
}

/** One run of one server. */
export class McpConnection {
  tools: McpTool[] = [];
  prompts: McpPrompt[] = [];
  resources: z.infer<typeof ResourceSchema>[] = [];
  /** By list: the entries that the server describes wrongly, and that are left out. */
  readonly faulty = new Map<string, string[]>();
  /** Why it is no longer usable, on one line. */
  lost?: string;
  /** Set while the server wants the user to sign in. */
  challenge?: Challenge;
  private output = "";
  private readonly client = new Client({ name: "carryover", version: "1" }, { capabilities: { roots: {} } });
  private stopProgram?: () => Promise<void>;

  constructor(
    readonly endpoint: Endpoint,
    private readonly surroundings: Surroundings,
  ) {
    const { client } = this;
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: [{ uri: pathToFileURL(surroundings.root).href }],
    }));
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listTools());
    client.setNotificationHandler(PromptListChangedNotificationSchema, () => this.listOthers());
    client.setNotificationHandler(ResourceListChangedNotificationSchema, () => this.listOthers());
  }

  get instructions(): string {
    return this.client.getInstructions()?.trim() ?? "";
  }

  /** The end of its error output, and the whole of each failure. */
  get log(): string {
    return this.surroundings.conceal(this.output);
  }

  async open(signal: AbortSignal): Promise<void> {
    try {
      const opened = this.connect().then(() => Promise.all([this.listTools(), this.listOthers()]));
      if (!(await settlesWithin(opened, START_MS, signal))) throw new Error(t("It did not answer."));
    } catch (error) {
      this.lost ??= this.reasonOf(error);
      await this.close();
      throw new PlainError(this.lost);
    }
  }

  async call(name: string, input: Record<string, unknown>, context: CallContext): Promise<ToolOutput> {
    const { signal, progress } = context;
    const result = await this.request(signal, (options) =>
      this.client.callTool({ name, arguments: input }, undefined, {
        ...options,
        resetTimeoutOnProgress: true,
        onprogress: (step) => progress(`${step.message ?? [step.progress, step.total].filter(Boolean).join("/")}\n`),
      }),
    );
    const output = await outputOf(result as CallToolResult, context);
    return { ...output, text: this.surroundings.conceal(output.text) };
  }

  async prompt(name: string, args: Record<string, string>, signal: AbortSignal): Promise<string> {
    const { messages } = await this.request(signal, (options) =>
      this.client.getPrompt({ name, arguments: args }, options),
    );
    const texts = messages.map(({ role, content }) => `${role === "user" ? "" : "Assistant: "}${textOf(content)}`);
    return this.surroundings.conceal(texts.join("\n\n"));
  }

  async resource(uri: string, signal: AbortSignal): Promise<string> {
    const { contents } = await this.request(signal, (options) => this.client.readResource({ uri }, options));
    return this.surroundings.conceal(contents.map(resourceText).join("\n\n"));
  }

  async close(): Promise<void> {
    this.lost ??= t("It was stopped.");
    await this.client.close();
    await this.stopProgram?.();
  }

  private async request<Result>(signal: AbortSignal, send: (options: object) => Promise<Result>): Promise<Result> {
    try {
      // The SDK never removes its listener, so it gets a signal of its own.
      return await send({ signal: AbortSignal.any([signal]), timeout: CALL_MS });
    } catch (error) {
      signal.throwIfAborted();
      // The server is gone or has forgotten our session. The next call connects again.
      if (error instanceof StreamableHTTPError || typeof codeOf(error) === "string" || this.challenge)
        this.lost = this.reasonOf(error);
      throw new PlainError(`The MCP call failed: ${this.lost ?? this.surroundings.conceal(messageOf(error))}`);
    }
  }

  private async connect(): Promise<void> {
    const { endpoint, client } = this;
    if ("command" in endpoint) return client.connect(await this.startLocal(endpoint), { timeout: START_MS });
    if (!/^https?:\/\//i.test(endpoint.url)) throw new Error(t("Its url must start with http:// or https://."));
    const url = new URL(endpoint.url);
    const options = this.remoteOptions(endpoint);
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

  private remoteOptions(endpoint: RemoteEndpoint) {
    const { url, headers } = endpoint;
    const mayUseOAuth = !Object.keys(headers).some((name) => /^authorization$/i.test(name));
    return {
      authProvider: mayUseOAuth ? storedSignIn(this.surroundings.home, endpoint) : undefined,
      fetch: async (to: string | URL, init?: RequestInit) => {
        // The SDK also calls the authorization server, which the configured headers are not meant for.
        if (new URL(to).origin !== new URL(url).origin) return mcpFetch(to, init);
        const all = new Headers(init?.headers);
        for (const [name, value] of Object.entries(headers)) all.set(name, value);
        const response = await mcpFetch(to, { ...init, headers: all });
        if (mayUseOAuth && String(to) === new URL(url).href)
          this.challenge = response.status === 401 ? extractWWWAuthenticateParams(response) : undefined;
        return response;
      },
    };
  }

  /** The SDK's client transport would end the server alone, and not what it has started: `npx` leaves a child. */
  private async startLocal({ command, args, cwd, env }: LocalEndpoint): Promise<Transport> {
    const program = startProcess(command, args, { cwd, env, input: { open: true } });
    this.stopProgram = program.stop;
    program.stderr.setEncoding("utf8").on("data", (text: string) => this.record(text));
    // Despite its name, this is the protocol over any two streams.
    const transport = new StdioServerTransport(program.stdout, program.stdin as Writable);
    const ended = program.exited.then(
      (code) => `${t("It exited with code {0}.", code)} ${causeIn(this.log)}`,
      messageOf,
    );
    void ended.then((why) => {
      this.lost ??= why.trim();
      return transport.close();
    });
    return transport;
  }

  private async listTools(): Promise<void> {
    this.tools = await this.list("tools", ToolShape);
  }

  /** A server is still of use if it fails to list these. */
  private async listOthers(): Promise<void> {
    const orNone = (list: string) => (error: unknown) => {
      this.faulty.set(list, [`${list}/list (${this.reasonOf(error)})`]);
      return [];
    };
    [this.prompts, this.resources] = await Promise.all([
      this.list("prompts", PromptSchema).catch(orNone("prompts")),
      this.list("resources", ResourceSchema).catch(orNone("resources")),
    ]);
  }

  /** Entry by entry: the SDK's own methods refuse the whole list for one fault. */
  private async list<Entry>(kind: "tools" | "prompts" | "resources", shape: z.core.$ZodType<Entry>): Promise<Entry[]> {
    if (!this.client.getServerCapabilities()?.[kind]) return [];
    const Page = z.looseObject({ nextCursor: z.nullish(z.string()) });
    const [entries, faulty]: [Entry[], string[]] = [[], []];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const listed = await this.client.request({ method: `${kind}/list`, params: { cursor } }, Page);
      for (const entry of [listed[kind] ?? []].flat()) {
        const { data } = z.safeParse(shape, entry);
        if (data) entries.push(data);
        else faulty.push(String((entry as { name?: unknown } | null)?.name ?? "?"));
      }
      cursor = listed.nextCursor ?? undefined;
    }
    this.faulty.set(kind, faulty);
    return entries;
  }

  private record(text: string): void {
    this.output = (this.output + stripVTControlCharacters(text)).slice(-MAX_LOG_CHARACTERS);
  }

  private reasonOf(error: unknown): string {
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    const status = error instanceof StreamableHTTPError ? `HTTP ${error.code}: ` : "";
    const whole = status + messageOf(error) + cause;
    this.record(`${whole}\n`);
    return this.surroundings.conceal(whole).replace(/\s+/g, " ").slice(0, MAX_REASON_CHARACTERS);
  }
}

/** The one line of a crash that says most: the first that starts as an error does, else the last outside a stack trace. */
function causeIn(output: string): string {
  const lines = output.split(/[\r\n]+/).filter((line) => /^\S/.test(line));
  const line = lines.find((one) => /^(\S+ )?\S*(error|exception|panic|fatal)\b/i.test(one)) ?? lines.at(-1) ?? "";
  return line.slice(0, MAX_REASON_CHARACTERS);
}
