// Chat Completions and Responses. The schemas follow the `openai` package's types, and allow no other field.
import type { ServerResponse } from "node:http";
import * as z from "zod";
import { type Front, passOn, type Received, Refused, sendEvents, startFront } from "./front";
import { sendJson } from "./respond";
import type { Block, Message, Usage } from "./wire";

const object = z.strictObject;
const is = z.literal;
const Name = z.string().regex(/^[\w-]{1,64}$/);
const Schema = z.looseObject({ type: is("object") });
const DataUrl = z.string().regex(/^data:[\w/]+;base64,/);
const Effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional();

const ChatId = z.string().min(1).max(40);
const ChatPart = z.union([
  object({ type: is("text"), text: z.string() }),
  object({ type: is("image_url"), image_url: object({ url: DataUrl }) }),
  object({ type: is("file"), file: object({ filename: z.string(), file_data: DataUrl }) }),
]);
const ChatCall = object({ id: ChatId, type: is("function"), function: object({ name: Name, arguments: z.string() }) });
const ChatBody = object({
  model: z.string(),
  stream: is(true),
  stream_options: object({ include_usage: z.boolean() }).optional(),
  max_tokens: z.int().positive(),
  reasoning_effort: Effort,
  tools: z
    .array(
      object({ type: is("function"), function: object({ name: Name, description: z.string(), parameters: Schema }) }),
    )
    .min(1)
    .max(128)
    .optional(),
  messages: z.array(
    z.discriminatedUnion("role", [
      object({ role: is("system"), content: z.string() }),
      object({ role: is("user"), content: z.union([z.string(), z.array(ChatPart).min(1)]) }),
      object({ role: is("tool"), tool_call_id: ChatId, content: z.string() }),
      object({
        role: is("assistant"),
        content: z.string().nullable(),
        tool_calls: z.array(ChatCall).min(1).optional(),
        // DeepSeek's and llama.cpp's.
        reasoning_content: z.string().optional(),
      }),
    ]),
  ),
});

const CallId = z.string().min(1).max(64);
const InputParts = z.array(
  z.union([
    object({ type: is("input_text"), text: z.string() }),
    object({ type: is("input_image"), image_url: DataUrl, detail: is("auto") }),
    object({ type: is("input_file"), filename: z.string(), file_data: DataUrl }),
  ]),
);
const ResponsesBody = object({
  model: z.string(),
  stream: is(true),
  store: is(false),
  max_output_tokens: z.int().min(16),
  instructions: z.string().optional(),
  reasoning: object({ effort: Effort, summary: is("auto").optional() }).optional(),
  include: z.array(is("reasoning.encrypted_content")).optional(),
  tools: z.array(
    object({ type: is("function"), name: Name, description: z.string(), parameters: Schema, strict: is(false) }),
  ),
  input: z.array(
    z.union([
      object({ role: is("user"), content: InputParts }),
      object({ role: is("assistant"), content: z.string(), phase: z.enum(["commentary", "final_answer"]).optional() }),
      object({ type: is("function_call"), call_id: CallId, name: Name, arguments: z.string() }),
      object({ type: is("function_call_output"), call_id: CallId, output: z.union([z.string(), InputParts]) }),
      object({
        type: is("reasoning"),
        id: z.string().startsWith("rs_"),
        encrypted_content: z.string().startsWith("sealed "),
        summary: z.array(object({ type: is("summary_text"), text: z.string() })),
      }),
    ]),
  ),
});

const invalid = (message: string, param?: string) =>
  new Refused(400, { error: { message, type: "invalid_request_error", param } });

function parse<Body>(schema: z.ZodType<Body>, json: string): Body {
  const { data, error } = schema.safeParse(JSON.parse(json));
  if (error) throw invalid(z.prettifyError(error), error.issues[0]?.path.join("."));
  return data;
}

/** OpenAI's ids may hold any character. */
const plainId = (id: string): string => Buffer.from(id).toString("hex");
const toolUse = (id: string, name: string, json: string): Message => ({
  role: "assistant",
  content: [{ type: "tool_use", id: plainId(id), name, input: JSON.parse(json) }],
});
const toolResult = (id: string, content: string | Block[]): Message => ({
  role: "user",
  content: [{ type: "tool_result", tool_use_id: plainId(id), content }],
});
const textsOf = (parts: string | object[]): string | Block[] =>
  typeof parts === "string"
    ? parts
    : parts.map((part) => ({ type: "text", text: "text" in part ? `${part.text}` : "[media]" }));

interface Answer {
  content: Block[];
  stop_reason: string;
  usage: Usage;
}

/** Undefined once an error has been passed back, in OpenAI's words. */
async function answerTo(api: string, body: object, response: ServerResponse): Promise<Answer | undefined> {
  const answer = await passOn(api, body);
  const json = JSON.parse(await answer.text());
  if (answer.ok) return json;
  const [, counted, limit] = /prompt is too long: (\d+) tokens > (\d+)/.exec(json.error.message) ?? [];
  const overflow = limit && {
    message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${counted} tokens.`,
    code: "context_length_exceeded",
  };
  sendJson(response, answer.status, { error: { ...json.error, ...overflow } });
}

const pieces = (text = ""): string[] => text.match(/[\s\S]{1,50}/gu) ?? [];

async function chat(api: string, { text }: Received, response: ServerResponse): Promise<void> {
  const { model, max_tokens, tools, messages: given, stream_options } = parse(ChatBody, text);
  const messages = given.flatMap((message): Message[] => {
    if (message.role === "tool") return [toolResult(message.tool_call_id, message.content)];
    if (message.role !== "assistant")
      return message.role === "user" ? [{ role: "user", content: textsOf(message.content) }] : [];
    if (!message.content && !message.tool_calls)
      throw invalid("Invalid assistant message: content or tool_calls must be set");
    const calls = message.tool_calls?.map(({ id, function: call }) => toolUse(id, call.name, call.arguments)) ?? [];
    return message.content ? [{ role: "assistant", content: message.content }, ...calls] : calls;
  });
  const system = given.find(({ role }) => role === "system")?.content;
  const specs = tools?.map((tool) => ({
    ...tool.function,
    parameters: undefined,
    input_schema: tool.function.parameters,
  }));
  const answer = await answerTo(api, { model, max_tokens, system, tools: specs, messages }, response);
  if (!answer) return;
  let calls = 0;
  const deltas = answer.content.flatMap((block): object[] => {
    if (block.type === "text") return pieces(block.text).map((content) => ({ content }));
    if (block.type === "thinking") return pieces(block.thinking).map((reasoning_content) => ({ reasoning_content }));
    const index = calls++;
    const opening = { index, id: block.id, type: "function", function: { name: block.name, arguments: "" } };
    const rest = pieces(JSON.stringify(block.input)).map((piece) => ({ index, function: { arguments: piece } }));
    return [opening, ...rest].map((call) => ({ tool_calls: [call] }));
  });
  const finish_reason = { end_turn: "stop", tool_use: "tool_calls" }[answer.stop_reason] ?? "length";
  const usage = { prompt_tokens: answer.usage.input_tokens, completion_tokens: answer.usage.output_tokens };
  sendEvents(response, [
    ...[{ role: "assistant", content: "" }, ...deltas].map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
    "[DONE]",
  ]).end();
}

function outputEvents(block: Block, output_index: number, sealed: boolean): object[] {
  const events = (item: object, whole: object, kind: string, text: string | undefined) => [
    { type: "response.output_item.added", output_index, item },
    ...pieces(text).map((delta) => ({ type: `response.${kind}.delta`, output_index, delta })),
    { type: "response.output_item.done", output_index, item: { ...item, ...whole } },
  ];
  const { text, thinking, id: call_id, name } = block;
  if (block.type === "text")
    return events(
      { type: "message" },
      { content: [{ type: "output_text", text, annotations: [] }] },
      "output_text",
      text,
    );
  if (block.type === "thinking") {
    const whole = { encrypted_content: sealed ? `sealed ${thinking}` : null };
    return events(
      { type: "reasoning", id: `rs_${process.hrtime.bigint()}` },
      whole,
      "reasoning_summary_text",
      thinking,
    );
  }
  const json = JSON.stringify(block.input);
  return events({ type: "function_call", call_id, name }, { arguments: json }, "function_call_arguments", json);
}

async function responses(api: string, { text }: Received, response: ServerResponse): Promise<void> {
  const { model, max_output_tokens, instructions, tools, input, include } = parse(ResponsesBody, text);
  const messages = input.flatMap((item, at): Message[] => {
    if ("role" in item) return [{ role: item.role, content: textsOf(item.content) }];
    if (item.type === "function_call") return [toolUse(item.call_id, item.name, item.arguments)];
    if (item.type === "function_call_output") return [toolResult(item.call_id, textsOf(item.output))];
    const next = input[at + 1];
    if (next && ("role" in next ? next.role === "assistant" : next.type !== "function_call_output")) return [];
    throw invalid(`Item '${item.id}' of type 'reasoning' was provided without its required following item.`, "input");
  });
  const specs = tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
  const body = { model, max_tokens: max_output_tokens, system: instructions, tools: specs, messages };
  const answer = await answerTo(api, body, response);
  if (!answer) return;
  const cut = !["end_turn", "tool_use"].includes(answer.stop_reason);
  const whole = { usage: answer.usage, output: [], incomplete_details: cut ? { reason: "max_output_tokens" } : null };
  sendEvents(response, [
    { type: "response.created", response: {} },
    ...answer.content.flatMap((block, index) => outputEvents(block, index, Boolean(include?.length))),
    { type: cut ? "response.incomplete" : "response.completed", response: whole },
  ]).end();
}

/** The fake API behind it needs `binding: false`. Models are listed with their size as vLLM gives it. */
export const startOpenAi = (apiUrl: string, apiKey: string): Promise<Front> =>
  startFront(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${apiKey}`)
      throw new Refused(401, { error: { message: "Incorrect API key provided.", code: "invalid_api_key" } });
    if (request.path === "/v1/chat/completions") return chat(apiUrl, request, response);
    if (request.path === "/v1/responses") return responses(apiUrl, request, response);
    if (request.path !== "/v1/models") return sendJson(response, 404, { detail: "Not Found" });
    const { data } = JSON.parse(await (await fetch(`${apiUrl}/v1/models`)).text());
    const entry = (model: { id: string; max_input_tokens: number }) => ({
      id: model.id,
      max_model_len: model.max_input_tokens,
    });
    sendJson(response, 200, { object: "list", data: data.map(entry) });
  });
