/** The Messages API's JSON as any client may send it, so nearly every field is optional. */

interface CacheMark {
  type: "ephemeral";
  ttl?: "5m" | "1h";
}

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  source?: { type: string; media_type?: string; data?: string };
  cache_control?: CacheMark;
}

export interface Message {
  role: "user" | "assistant" | "system";
  content: string | Block[];
}

export interface Body {
  model: string;
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: {
    name: string;
    description?: string;
    input_schema?: unknown;
    defer_loading?: boolean;
    eager_input_streaming?: boolean;
  }[];
  stream?: boolean;
  thinking?: {
    type: string;
    display?: string;
    budget_tokens?: number;
    block_binding?: { prefix_mismatch_behavior?: string };
  };
  output_config?: { effort?: string; format?: unknown };
  tool_choice?: { type: string };
  cache_control?: CacheMark;
  compaction?: { type: string; instructions?: string };
}

export interface Usage {
  input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  output_tokens: number;
}

export const blocksOf = (content: string | Block[] | undefined): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

export const isThinking = (block: Block): boolean => block.type === "thinking" || block.type === "redacted_thinking";

/** The block itself, and those inside a tool result. */
export const withInner = (block: Block): Block[] =>
  block.type === "tool_result" ? [block, ...blocksOf(block.content)] : [block];

export const forcesTool = (body: Body): boolean =>
  body.tool_choice?.type === "any" || body.tool_choice?.type === "tool";

/** The text that ends the last user message. */
export const lastUserText = (body: Body): string =>
  blocksOf(body.messages.findLast(({ role }) => role === "user")?.content).findLast(({ type }) => type === "text")
    ?.text ?? "";
