import { gguf, type Tensor } from "./gguf";

const [WIDTH, FEED_FORWARD] = [32, 64];

/** ChatML with JSON tool calls. llama-server derives its tool-call grammar from this. */
const TEMPLATE = `
{%- if tools -%}
  {{- '<|im_start|>system\\nTools:\\n' -}}
  {%- for tool in tools -%}{{- (tool | tojson) + '\\n' -}}{%- endfor -%}
  {{- '<|im_end|>\\n' -}}
{%- endif -%}
{%- for message in messages -%}
  {{- '<|im_start|>' + message.role + '\\n' + (message.content or '') -}}
  {%- for call in message.tool_calls or [] -%}
    {{- '<tool_call>{"name": "' + call.function.name + '", "arguments": ' -}}
    {{- (call.function.arguments | tojson) + '}</tool_call>' -}}
  {%- endfor -%}
  {{- '<|im_end|>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\\n' -}}{%- endif -%}`.trim();

const [NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE] = [1, 2, 3, 4, 6];
/** A token with this bias is never sampled unless a grammar forces it. */
const NEVER = -30;
const biasOf = (character: string) => (/[a-z"]/.test(character) ? 3 : /[!-~]/.test(character) ? 0 : NEVER);
const VOCABULARY = [
  { text: "<unk>", type: UNKNOWN, bias: NEVER },
  { text: "<|im_start|>", type: CONTROL, bias: NEVER },
  { text: "<|im_end|>", type: CONTROL, bias: 3 },
  { text: "<tool_call>", type: USER_DEFINED, bias: 3 },
  { text: "\u2581", type: NORMAL, bias: 4.5 }, // SentencePiece's space.
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
    type: BYTE,
    bias: biasOf(String.fromCharCode(byte)),
  })),
];

const METADATA = {
  "general.architecture": "llama",
  "general.name": "tiny",
  "llama.context_length": 131_072,
  "llama.embedding_length": WIDTH,
  "llama.feed_forward_length": FEED_FORWARD,
  "llama.block_count": 1,
  "llama.attention.head_count": 1,
  "llama.attention.layer_norm_rms_epsilon": 1e-5,
  "tokenizer.ggml.model": "llama",
  "tokenizer.ggml.tokens": VOCABULARY.map(({ text }) => text),
  "tokenizer.ggml.token_type": VOCABULARY.map(({ type }) => type),
  "tokenizer.ggml.unknown_token_id": 0,
  "tokenizer.ggml.bos_token_id": 1,
  "tokenizer.ggml.eos_token_id": 2,
  "tokenizer.ggml.add_bos_token": false,
  "tokenizer.ggml.add_space_prefix": false,
  "tokenizer.chat_template": TEMPLATE,
};

/** A 115 KB model of seeded random weights. It writes gibberish a byte a token, sometimes calls a tool, and stops. */
export function tinyModel(): Buffer {
  let seed = 1;
  function noise(scale: number): number {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed / 2 ** 31 - 1) * scale;
  }
  const norm = (name: string): Tensor => ({ name, shape: [WIDTH], weight: () => 1 });
  const faint = (name: string, columns = WIDTH, rows = WIDTH): Tensor => ({
    name,
    shape: [columns, rows],
    weight: () => noise(0.02),
  });
  // Channel 0 of every embedding is a large constant, about sqrt(WIDTH) once normalised, so column 0 of the output acts as a bias.
  return gguf(METADATA, [
    { name: "token_embd", shape: [WIDTH, VOCABULARY.length], weight: (column) => (column === 0 ? 10 : noise(1)) },
    norm("blk.0.attn_norm"),
    ...["q", "k", "v", "output"].map((part) => faint(`blk.0.attn_${part}`)),
    norm("blk.0.ffn_norm"),
    faint("blk.0.ffn_gate", WIDTH, FEED_FORWARD),
    faint("blk.0.ffn_up", WIDTH, FEED_FORWARD),
    faint("blk.0.ffn_down", FEED_FORWARD, WIDTH),
    norm("output_norm"),
    {
      name: "output",
      shape: [WIDTH, VOCABULARY.length],
      weight: (column, row) => (column === 0 ? (VOCABULARY[row]?.bias ?? NEVER) / Math.sqrt(WIDTH) : noise(0.2)),
    },
  ]);
}
