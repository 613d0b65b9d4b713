import { type FakeReply, httpError } from "./replies";

/** How each server says that a prompt does not fit. */
export const OVERFLOW_WORDINGS = {
  anthropic: (tokens, limit) => `prompt is too long: ${tokens} tokens > ${limit} maximum`,
  "input-plus-output": (tokens, limit, reply) =>
    `input length and \`max_tokens\` exceed context limit: ${tokens} + ${reply} > ${limit}, decrease input length or \`max_tokens\` and try again`,
  bedrock: () => "Input is too long for requested model.",
  ollama: (tokens, limit) => `prompt too long; exceeded max context length by ${tokens - limit} tokens`,
  "llama.cpp": (tokens, limit) =>
    `request (${tokens} tokens) exceeds the available context size (${limit} tokens), try increasing it`,
  "lm-studio": () => "The number of tokens to keep from the initial prompt is greater than the context length.",
  litellm: () => "litellm.ContextWindowExceededError: litellm.BadRequestError: the request does not fit",
  openrouter: (tokens, limit, reply) =>
    `This endpoint's maximum context length is ${limit} tokens. However, you requested about ${tokens + reply} tokens (${tokens} of text input, ${reply} in the output).`,
  unfamiliar: () => "Validation failed: payload rejected by upstream policy.",
} satisfies Record<string, (tokens: number, limit: number, reply: number) => string>;

export type OverflowWording = keyof typeof OVERFLOW_WORDINGS;

export function overflowOf(
  wording: OverflowWording,
  tokens: number,
  limit: number,
  reply: number,
): FakeReply | undefined {
  const countsReply = wording === "input-plus-output" || wording === "openrouter";
  if (tokens + (countsReply ? reply : 0) <= limit) return;
  const type = wording === "llama.cpp" ? "exceed_context_size_error" : undefined;
  return httpError(400, OVERFLOW_WORDINGS[wording](tokens, limit, reply), { type });
}
