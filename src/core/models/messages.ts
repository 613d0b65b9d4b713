// What is said to and by a model, in no provider's format. Each adapter translates it.

export interface ToolSpec {
  name: string;
  description: string;
  input_schema: { type: "object"; [keyword: string]: unknown };
}

export interface ToolCall {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

/** `text` is for the user to read. `data` goes back untouched to the `provider` that wrote it, and to no other. */
export interface Reasoning {
  type: "reasoning";
  text: string;
  provider: string;
  data: unknown;
}

export type ReplyBlock = { type: "text"; text: string } | Reasoning | ToolCall;

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
export type ImageType = (typeof IMAGE_TYPES)[number];
export type MediaType = ImageType | "application/pdf";

export const ALL_MEDIA: MediaType[] = [...IMAGE_TYPES, "application/pdf"];

export interface MediaBlock {
  type: "media";
  mediaType: MediaType;
  base64: string;
}

export interface ToolResult {
  type: "tool_result";
  callId: string;
  text: string;
  media?: MediaBlock[];
  failed?: true;
}

/** For protocols that have no flag for a failure. */
export const resultText = ({ text, failed }: ToolResult): string => (failed ? `Error: ${text}` : text);

export type RequestBlock = ReplyBlock | ToolResult | MediaBlock;

export interface RequestMessage {
  role: "user" | "assistant";
  content: RequestBlock[];
}

/** What one request was billed for. `input` leaves out the cached tokens. */
export interface Bill {
  model: string;
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** US dollars; 0 for a model with no known price. */
  cost: number;
  /** The price is unknown, so the request counts against a limit in tokens, or in requests if it may use quota. */
  unpriced?: "tokens" | "quota";
}
