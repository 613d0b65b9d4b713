import type { CacheLifetime, Effort } from "../base/settings";
import type { Bill, ReplyBlock, RequestBlock, RequestMessage, ToolSpec } from "./messages";

export interface ModelInfo {
  id: string;
  name: string;
  /** Input and reply together. */
  contextTokens: number;
  maxReplyTokens: number;
  /** Where `contextTokens` came from. */
  source: "server" | "table" | "guess";
  thinking: "adaptive" | "none";
  efforts: Effort[];
}

export interface ModelRequest {
  model: ModelInfo;
  system: string;
  tools: ToolSpec[];
  messages: RequestMessage[];
  /** 0 only renews the cache. */
  maxTokens: number;
  effort?: Effort;
  /** Cache the prompt up to each of these blocks. */
  cache?: { lifetime: CacheLifetime; at: RequestBlock[] };
  /** Has the server write a summary of `messages` by these instructions, as the reply's text. */
  serverSummary?: string;
}

export type StopReason =
  /** The reply is whole, with or without calls. */
  | "complete"
  /** Cut off at `maxTokens`. */
  | "length"
  /** Cut off because the model's context is full. */
  | "context-full"
  /** The server broke off a long reply, and goes on when it is sent back. */
  | "paused"
  | "refusal"
  /** The server disowns the reply: none of it may be used. */
  | "void";

export interface Reply {
  content: ReplyBlock[];
  stop: StopReason;
  bill: Bill;
}

export interface SendOptions {
  signal: AbortSignal;
  onDelta?(field: "text" | "thinking", text: string): void;
}

/** `send` makes one attempt, and throws a `ModelError` unless the whole reply arrived. Retries belong to the caller. */
export interface ModelPort {
  list(): Promise<ModelInfo[]>;
  describe(id: string): Promise<ModelInfo>;
  send(request: ModelRequest, options: SendOptions): Promise<Reply>;
}

export type ModelErrorKind =
  | "auth"
  | "billing"
  | "unreachable"
  /** The model does not exist, or this organisation may not use it. */
  | "unavailable"
  | "retention"
  | "overloaded"
  | "rate"
  /** A server fault or a broken stream. */
  | "transient"
  | "overflow"
  | "too-large"
  | "binding"
  | "invalid";

export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    readonly details: {
      retryAfterMs?: number;
      /** From an overflow: the server's limit, its count of the request, or by how much that was over. */
      limit?: number;
      counted?: number;
      excess?: number;
      /** What a reply that broke off had cost by then. */
      bill?: Bill;
    } = {},
  ) {
    super(message);
  }
}
