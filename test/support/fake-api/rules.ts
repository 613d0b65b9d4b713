import { bindingFault } from "./binding";
import { breakpoints } from "./cache";
import type { FakeModel } from "./options";
import { imageSize, imagesOf, type Prompt } from "./prompt";
import { type Block, type Body, blocksOf, forcesTool, isThinking, type Message, withInner } from "./wire";

export interface Submission {
  body: Body;
  prompt: Prompt;
  model: Required<FakeModel>;
  betas: string;
  binding: boolean;
}

/** Gives the API's 400 message if the request breaks the rule. */
type Rule = (submission: Submission) => string | undefined | false;

const FIELDS: Record<string, string[]> = {
  text: ["text", "citations"],
  thinking: ["thinking", "signature"],
  redacted_thinking: ["data"],
  tool_use: ["id", "name", "input", "caller"],
  tool_result: ["tool_use_id", "content", "is_error"],
  image: ["source"],
};

/** Consecutive messages of one role count as one turn. */
function turnsOf(messages: Message[]) {
  const turns: { role: string; index: number; blocks: Block[] }[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (role === "system") continue;
    if (turns.at(-1)?.role !== role) turns.push({ role, index, blocks: [] });
    turns.at(-1)?.blocks.push(...blocksOf(content));
  }
  return turns;
}

const parameters: Rule = ({ body, model }) => {
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 0) return "max_tokens: must be a whole number";
  if (body.max_tokens > model.maxReplyTokens)
    return `max_tokens: ${body.max_tokens} > ${model.maxReplyTokens}, which is the maximum allowed number of output tokens for ${body.model}`;
  const names = body.tools?.map(({ name }) => name) ?? [];
  if (new Set(names).size < names.length) return "tools: Tool names must be unique.";
  if (!model.thinks && body.thinking?.type === "adaptive") return "adaptive thinking is not supported on this model";
  if (!model.thinks && body.output_config?.effort) return "This model does not support the effort parameter.";
  const unfit = body.stream || body.thinking?.type === "enabled" || body.output_config?.format || forcesTool(body);
  if (body.max_tokens === 0 && unfit) return "max_tokens: 0 cannot be used with streaming or constrained output";
};

const messageOrder: Rule = ({ body }) => {
  const last = turnsOf(body.messages).at(-1);
  if (!last) return "messages: at least one message is required";
  if (last.role !== "user" && !body.compaction)
    return "This model does not support assistant message prefill. The conversation must end with a user message.";
  for (const [index, { role, content }] of body.messages.entries()) {
    const final = blocksOf(content).at(-1);
    if (!final && role !== "system") return `messages.${index}: all messages must have non-empty content`;
    if (final && isThinking(final))
      return `messages.${index}: The final block in an assistant message cannot be \`thinking\`.`;
  }
};

function blockFault(block: Block): string | undefined {
  const known = FIELDS[block.type];
  const extra =
    known && Object.keys(block).find((key) => key !== "type" && key !== "cache_control" && !known.includes(key));
  if (extra) return `${extra}: Extra inputs are not permitted`;
  if (block.type === "text" && !block.text) return "text content blocks must be non-empty";
  if (block.type === "text" && !block.text?.trim()) return "text content blocks must contain non-whitespace text";
  if (isThinking(block) && block.cache_control) return "cache_control: Extra inputs are not permitted";
  if (block.is_error && !blocksOf(block.content).some((part) => part.type !== "text" || part.text))
    return "content cannot be empty if `is_error` is true";
  if (block.type !== "tool_use") return;
  if (!/^[\w-]+$/.test(block.id ?? "")) return "id: String should match pattern '^[a-zA-Z0-9_-]+$'";
  if (typeof block.input !== "object" || !block.input || Array.isArray(block.input))
    return "input: Input should be a valid dictionary";
}

const blocks: Rule = ({ prompt }) => {
  for (const { block, path = "system" } of prompt.items) {
    const fault = blockFault(block);
    if (fault) return `${path}: ${fault}`;
  }
};

const images: Rule = ({ prompt, model }) => {
  const all = prompt.items.flatMap(({ block }) => imagesOf(block));
  const most = model.contextTokens > 200_000 ? 600 : 100;
  if (all.length > most) return `too many images: ${all.length} > ${most}`;
  if (all.some(({ source }) => (source?.data?.length ?? 0) > 10 * 2 ** 20)) return "image exceeds 10 MB maximum";
  if (all.some((image) => imageSize(image)?.some((side) => side > 8000)))
    return "At least one of the image dimensions exceed max allowed size: 8000 pixels";
};

const cacheMarks: Rule = ({ body, prompt }) => {
  const marks = prompt.items.flatMap(({ block }) => withInner(block)).filter((block) => block.cache_control);
  if (marks.length + (body.cache_control ? 1 : 0) > 4)
    return "A maximum of 4 blocks with cache_control may be provided.";
  const lifetimes = breakpoints(body, prompt).map(({ ttl }) => ttl);
  if (lifetimes.includes("5m") && lifetimes.indexOf("5m") < lifetimes.lastIndexOf("1h"))
    return "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block";
};

const pairing: Rule = ({ body }) => {
  const seen = new Set<string | undefined>();
  let asked: (string | undefined)[] = [];
  // The empty turn at the end catches a call that a compaction request leaves open.
  for (const { index, blocks } of [...turnsOf(body.messages), { index: body.messages.length, blocks: [] }]) {
    const answered = blocks.filter(({ type }) => type === "tool_result").map((block) => block.tool_use_id);
    const stray = answered.find((id) => !asked.includes(id));
    if (stray) return `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${stray}`;
    if (new Set(answered).size < answered.length) return `messages.${index}: each tool_use must have a single result`;
    const leading = blocks.slice(0, asked.length).map((block) => block.tool_use_id);
    const open = asked.find((id) => !leading.includes(id));
    if (open)
      return `messages.${index - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${open}`;
    asked = blocks.filter(({ type }) => type === "tool_use").map(({ id }) => id);
    for (const id of asked) {
      if (seen.has(id)) return `messages.${index}: \`tool_use\` ids must be unique`;
      seen.add(id);
    }
  }
};

const compaction: Rule = ({ body, betas }) => {
  if (!body.compaction) return;
  if (!betas.includes("compact-2026-09-04")) return "compaction: Extra inputs are not permitted";
  if (body.compaction.type !== "summarize") return "compaction.type: Input should be 'summarize'";
  if ((body.compaction.instructions?.length ?? 0) > 16_384)
    return "compaction.instructions: String should have at most 16384 characters";
  if ("context_management" in body || "stop_sequences" in body || body.output_config?.format || forcesTool(body))
    return "compaction: cannot be combined with context management, stop sequences or constrained output";
};

/** What the current models refuse besides. */
const currentModels: Rule = ({ body, prompt, betas, binding }) => {
  if (!binding) return;
  if (["temperature", "top_p", "top_k"].some((name) => name in body)) return "Sampling parameters are not supported.";
  if (forcesTool(body)) return "tool_choice: forced tool use is not supported for this model.";
  if (body.thinking && body.thinking.type !== "adaptive")
    return `thinking.type: "${body.thinking.type}" is not supported for this model.`;
  if (body.thinking?.block_binding && !betas.includes("thinking-binding-controls"))
    return "thinking.block_binding: Extra inputs are not permitted";
  return body.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block" && bindingFault(prompt);
};

/** The first rule that the request breaks, its size aside. */
export function brokenRule(submission: Submission): string | undefined {
  for (const rule of [parameters, messageOrder, blocks, images, cacheMarks, pairing, compaction, currentModels]) {
    const fault = rule(submission);
    if (fault) return fault;
  }
}
