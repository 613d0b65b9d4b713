import type { CacheLifetime, Effort } from "../base/settings";
import type { Bill, MediaType, ReplyBlock, RequestBlock, RequestMessage, ToolSpec } from "./messages";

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
  /** The kinds of image and document that it takes. Missing if nobody says; use `accepts`. */
  media?: MediaType[];
  /** Missing if it is unknown. */
  price?: Price;
  /** It runs on the user's own hardware, so it may be very slow. */
  local?: boolean;
  /** Each request may use up a quota, whatever its size. */
  quota?: boolean;
  /** Its provider answers requests that have `webSearch`. */
  webSearch?: boolean;
}

/** US dollars a million tokens. */
export interface Price {
  input: number;
  output: number;
  /** The input price, if missing. */
  cacheRead?: number;
  cacheWrite?: number;
  cacheWriteHour?: number;
  /** The prices that hold for a prompt of more tokens than `above`. */
  longPrompt?: Omit<Price, "longPrompt"> & { above: number };
}

/** Every server that takes images at all takes these. */
export const COMMON_IMAGES: MediaType[] = ["image/png", "image/jpeg"];

export const accepts = (model: ModelInfo, type: MediaType): boolean => (model.media ?? COMMON_IMAGES).includes(type);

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
  /** Lets the provider search the web for the reply, whose text then ends with its sources. */
  webSearch?: boolean;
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
  /** What a reply is doing while it shows no text: a long wait, or a large call. Undefined when that is over. */
  onProgress?(text: string | undefined): void;
  /** Something that the user should know, such as that images were left out. Later requests repeat it. */
  onNotice?(text: string): void;
}

/** `send` makes one attempt, and throws a `ModelError` unless the whole reply arrived. Retries belong to the caller. */
export interface ModelPort {
  list(): Promise<ModelInfo[]>;
  describe(id: string): Promise<ModelInfo>;
  send(request: ModelRequest, options: SendOptions): Promise<Reply>;
  /** The JSON that `send` would send, where there is any. */
  preview?(request: ModelRequest): Promise<string>;
}

export type ModelErrorKind =
  | "auth"
  /** The key is good, but works only with the id of a workspace. */
  | "workspace"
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
  /** The server refuses an image or a document. */
  | "media"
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
      /** With "invalid": the cause is known and is not the size, so neither the same request nor a smaller one helps. */
      malformed?: true;
      /** The stream stood still for too long. */
      silent?: true;
      /** What a reply that broke off had cost by then. */
      bill?: Bill;
    } = {},
  ) {
    super(message);
  }
}
